import type { Telemetry } from "../protocol/telemetry.js";

/** Sits between one agent and the watchdog. It may pass each event on late, twice or never. */
export interface Relay {
  agent: string;
  forward(event: Telemetry, passOn: () => void): void;
}

/** Carries telemetry from the agents to the broker. Faults and blips can disturb it, and a fault can take the watchdog down. */
export class TelemetryPipeline {
  /** The watchdog runs while this is 0. */
  watchdogOutages = 0;
  private relays: Relay[] = [];

  constructor(private readonly deliver: (event: Telemetry) => void) {}

  /** Returns a function that removes the relay. */
  addRelay(relay: Relay): () => void {
    this.relays.push(relay);
    return () => void (this.relays = this.relays.filter((other) => other !== relay));
  }

  send(event: Telemetry): void {
    if (this.relays.length === 0) return this.deliver(event);
    const own = this.relays.filter(({ agent }) => agent === event.agent);
    this.relay(event, own);
  }

  private relay(event: Telemetry, [first, ...rest]: Relay[]): void {
    if (first === undefined) this.deliver(event);
    else first.forward(event, () => this.relay(event, rest));
  }
}
