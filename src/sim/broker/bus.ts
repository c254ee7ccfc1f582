import type { Telemetry } from "../../protocol/telemetry.js";
import type { Bus, BusMessage } from "../broker-and-cluster-interfaces.js";
import type { Scheduler } from "../scheduler.js";

export function embeddedBus(scheduler: Scheduler): Bus {
  const telemetryListeners: ((event: Telemetry) => void)[] = [];
  const messageListeners: ((message: BusMessage) => void)[] = [];
  return {
    sendTelemetry(event): void {
      for (const listener of telemetryListeners) listener(event);
    },
    onTelemetry: (listener) => void telemetryListeners.push(listener),
    send(topic, agent, body): void {
      const message = { topic, agent, body: JSON.parse(JSON.stringify(body)) as unknown, own: true };
      scheduler.after(0, () => {
        for (const listener of messageListeners) listener(message);
      });
    },
    onMessage: (listener) => void messageListeners.push(listener),
  };
}
