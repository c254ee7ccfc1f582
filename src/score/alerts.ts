import { ALERT_GAP_S, UNKNOWN } from "../protocol/alarm.js";
import type { Sender } from "../protocol/record.js";
import type { Incident } from "./incidents.js";

/** An alert that holds for this long starts anew. */
const RENEWAL_S = 600;

export interface Alert {
  agent: string;
  diagnosis: string;
  reason: string;
  t: number;
  lastAlarmAt: number;
  /** `excused`: it matches nothing, but its agent has only just recovered, or it names a gap in telemetry that is real. */
  standing: "matched" | "excused" | "false";
  remedies: number;
}

/** Turns one agent's alarms and remedies into alerts, and gives each to its incident or counts it as false. */
export class AgentAlerts {
  falseAlarms = 0;
  readonly incidents: Incident[] = [];
  private readonly latest = new Map<string, Alert>();
  /** By entry. One that goes on has no end yet. */
  private readonly interferences = new Map<number, { fault: string; end: number }>();

  constructor(
    private readonly agent: string,
    private readonly onAlert: ((alert: Alert) => void) | undefined,
  ) {}

  alarm(t: number, diagnosis: string, reason: string): void {
    const alert = this.latest.get(diagnosis);
    if (alert !== undefined && isLive(alert, t) && t - alert.t < RENEWAL_S) alert.lastAlarmAt = t;
    else this.start(t, diagnosis, reason);
  }

  remedy(t: number, action: string, by: Sender, reason: string): void {
    const alert = this.alertBehind(t, reason) ?? this.start(t, UNKNOWN, `${action} under no alarm`);
    if (++alert.remedies > 1 && alert.standing === "false") this.falseAlarms++;
    this.noteRemedy(t, action, by);
  }

  noteRemedy(t: number, action: string, by: Sender): void {
    for (const incident of this.incidents) if (incident.underWay) incident.remedies.push({ t, action, by });
  }

  interference(t: number, entry: number, fault: string, active: boolean): void {
    this.interferences.set(entry, { fault, end: active ? Infinity : t });
  }

  private namesInterference(t: number, diagnosis: string): boolean {
    return [...this.interferences.values()].some(({ fault, end }) => fault === diagnosis && t - end <= ALERT_GAP_S);
  }

  /** The live alert that the remedy's reason names, or else the newest. */
  private alertBehind(t: number, reason: string): Alert | undefined {
    const live = [...this.latest.values()].filter((alert) => isLive(alert, t)).sort((a, b) => b.t - a.t);
    return live.find(({ diagnosis }) => diagnosis === reason) ?? live[0];
  }

  private start(t: number, diagnosis: string, reason: string): Alert {
    const underWay = this.incidents
      .filter((incident) => incident.underWay)
      .sort((a, b) => (a.injectedAt ?? 0) - (b.injectedAt ?? 0));
    const namesGap = this.namesInterference(t, diagnosis);
    const incident = namesGap ? undefined : (underWay.find(({ fault }) => fault === diagnosis) ?? underWay[0]);
    const excused = namesGap || this.incidents.some((closed) => closed.justClosed(t));
    const standing = incident !== undefined ? "matched" : excused ? "excused" : "false";
    const alert: Alert = { agent: this.agent, diagnosis, reason, t, lastAlarmAt: t, standing, remedies: 0 };
    incident?.alerts.push({ t, diagnosis });
    if (standing === "false") this.falseAlarms++;
    this.latest.set(diagnosis, alert);
    this.onAlert?.(alert);
    return alert;
  }
}

function isLive(alert: Alert, t: number): boolean {
  return t - alert.lastAlarmAt < ALERT_GAP_S;
}
