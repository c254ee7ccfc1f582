import type { Telemetry } from "../protocol/telemetry.js";

/** Stands in one agent's telemetry, and passes each event on as often and as late as it likes. */
export interface Relay {
  agent: string;
  carry(event: Telemetry, passOn: () => void): void;
}

/** The way from the agents to their watchdog. */
export class Monitoring {
  relays: Relay[] = [];
  /** The watchdog runs while this is 0. */
  watchdogOutages = 0;

  constructor(private readonly deliver: (event: Telemetry) => void) {}

  send(event: Telemetry): void {
    if (this.relays.length === 0) this.deliver(event);
    else
      this.relay(
        event,
        this.relays.filter(({ agent }) => agent === event.agent),
      );
  }

  private relay(event: Telemetry, [first, ...rest]: Relay[]): void {
    if (first === undefined) this.deliver(event);
    else first.carry(event, () => this.relay(event, rest));
  }
}
