import { type Alarm, ALERT_GAP_S } from "../protocol/alarm.js";

/** An alert that holds for this long is counted again, so that a standing false alarm has a cost. */
const RECOUNT_AFTER_S = 600;

/** One agent's alarms of one diagnosis that belong together. */
export interface Alert {
  agent: string;
  diagnosis: string;
  /** The reason of the first alarm. */
  reason: string;
  /** The time of the first alarm. */
  t: number;
  lastAlarmAt: number;
}

/** Groups alarms into alerts. Detectors repeat an alarm at every tick, and people want to be notified once. */
export class AlertTracker {
  /** By agent, then by diagnosis. */
  private readonly latest = new Map<string, Map<string, Alert>>();

  /** Returns the alert that the alarm begins, or nothing if it continues one. */
  add(t: number, alarm: Alarm): Alert | undefined {
    const alert = this.latest.get(alarm.agent)?.get(alarm.diagnosis);
    if (alert === undefined || !isFiring(alert, t) || t - alert.t >= RECOUNT_AFTER_S) return this.begin(t, alarm);
    alert.lastAlarmAt = t;
    return undefined;
  }

  begin(t: number, { agent, diagnosis, reason = "" }: Alarm): Alert {
    const alert: Alert = { agent, diagnosis, reason, t, lastAlarmAt: t };
    this.latest.set(agent, (this.latest.get(agent) ?? new Map<string, Alert>()).set(diagnosis, alert));
    return alert;
  }

  /** The agent's alerts that still hold at `t`, newest first. */
  firing(t: number, agent: string): Alert[] {
    const alerts = [...(this.latest.get(agent)?.values() ?? [])];
    return alerts.filter((alert) => isFiring(alert, t)).sort((a, b) => b.t - a.t);
  }
}

function isFiring(alert: Alert, t: number): boolean {
  return t - alert.lastAlarmAt < ALERT_GAP_S;
}
