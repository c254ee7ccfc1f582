import type { Telemetry } from "../protocol/telemetry.js";

/** Sits between one agent and the watchdog. It may pass each event on late, twice or never. */
export interface Relay {
  agent: string;
  forward(event: Telemetry, passOn: () => void): void;
}

/** Carries telemetry from the agents to the broker. Faults can disturb it, or take the watchdog down. */
export class TelemetryPipeline {
  relays: Relay[] = [];
  /** The watchdog runs while this is 0. */
  watchdogOutages = 0;

  constructor(private readonly deliver: (event: Telemetry) => void) {}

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
