import { ALERT_GAP_S, UNKNOWN } from "../protocol/alarm.js";
import type { Healer, Truth } from "../protocol/record.js";
import type { IncidentResult, Outcome } from "../protocol/result.js";

export type IncidentEvent = Extract<Truth, { incident: number }>;

const toMillisecond = (seconds: number): number => Math.round(seconds * 1000) / 1000;

/** One fault's effect on one agent, as the record tells it. */
export class Incident {
  injectedAt: number | undefined;
  onsetAt: number | undefined;
  /** Its recovery, or the end of a cause that never had an onset. */
  closedAt: number | undefined;
  readonly alerts: { t: number; diagnosis: string }[] = [];
  readonly remedies: IncidentResult["remedies"] = [];
  private curedBy: Healer | undefined;

  constructor(
    readonly entry: number,
    readonly fault: string,
    readonly agent: string,
  ) {}

  get underWay(): boolean {
    return this.injectedAt !== undefined && this.closedAt === undefined;
  }

  /** Telemetry takes a while to show that all is well again. */
  justClosed(t: number): boolean {
    return this.closedAt !== undefined && t - this.closedAt <= ALERT_GAP_S;
  }

  add(event: IncidentEvent): void {
    if (event.type === "injection") this.injectedAt = event.t;
    if (event.type === "onset") this.onsetAt = event.t;
    if (event.type === "cure") this.curedBy = event.by;
    if (event.type === "recovery" || (event.type === "cure" && this.onsetAt === undefined)) this.closedAt = event.t;
  }

  result(horizon_s: number): IncidentResult {
    const { onsetAt, closedAt } = this;
    const took_s = onsetAt === undefined || closedAt === undefined ? Infinity : toMillisecond(closedAt - onsetAt);
    const recovered = took_s <= horizon_s;
    const firstAlert = this.alerts[0];
    return {
      fault: this.fault,
      agent: this.agent,
      outcome: this.outcome(recovered),
      injected_s: this.injectedAt ?? null,
      onset_s: onsetAt ?? null,
      detect_s: firstAlert === undefined ? null : toMillisecond(Math.max(0, firstAlert.t - (onsetAt ?? Infinity))),
      diagnosed: this.diagnosed(),
      diagnoses: [...new Set(this.alerts.map(({ diagnosis }) => diagnosis))],
      recover_s: recovered ? took_s : null,
      recovered_by: recovered ? (this.curedBy ?? null) : null,
      remedies: this.remedies,
    };
  }

  private outcome(recovered: boolean): Outcome {
    if (this.injectedAt === undefined) return "not-injected";
    if (this.onsetAt === undefined) return "no-effect";
    return recovered ? "recovered" : "open";
  }

  private diagnosed(): boolean {
    const right = this.alerts.find(({ diagnosis }) => diagnosis === this.fault);
    const wrong = this.alerts.find(({ diagnosis }) => diagnosis !== this.fault && diagnosis !== UNKNOWN);
    return right !== undefined && (wrong === undefined || wrong.t > right.t);
  }
}
