// What the host sees, and the responders only once it is over.
import { modeOf } from "../../faults/fault.js";
import { faults } from "../../faults/index.js";
import type { ScenarioFault, ScenarioSpec } from "../../protocol/inputs.js";
import type { RecordEvent } from "../../protocol/record.js";
import { AgentAlerts, type Alert } from "../../score/alerts.js";
import { Incident } from "../../score/incidents.js";
import { type Board, type Entry, MOST_ENTRIES } from "./activity.js";
import { keep } from "../../telemetry/fleet-monitor.js";

type Interference = Extract<RecordEvent, { type: "interference" }>;

export interface Followed {
  incident: Incident;
  entry: ScenarioFault;
  /** What was changed, once it is injected. */
  detail?: string;
  curedAt?: number;
}

export class Backstage {
  /** In the order of a result's incidents. */
  readonly incidents: Followed[] = [];
  readonly entries: Entry[] = [];
  /** The scenario's faults, then those that the host added. */
  readonly faults: ScenarioFault[];
  /** By agent. They give each alert to its incident, as the scorer does. */
  private readonly alerts = new Map<string, AgentAlerts>();

  constructor(
    readonly scenario: ScenarioSpec,
    readonly seed: number,
  ) {
    this.faults = [...scenario.faults];
  }

  add(event: RecordEvent): void {
    if (event.type === "interference") return this.addInterference(event);
    if (!("incident" in event)) return;
    const { t, agent, fault } = event;
    if (event.type === "planned") {
      const entry = event.added ?? this.faults[event.entry];
      if (entry === undefined) throw new Error(`The scenario has no fault ${event.entry}.`);
      this.faults[event.entry] = entry;
      const incident = new Incident(event.entry, fault, agent);
      this.incidents[event.incident] = { incident, entry };
      if (!this.alerts.has(agent)) this.alerts.set(agent, new AgentAlerts(agent, undefined));
      this.alerts.get(agent)?.incidents.push(incident);
      return;
    }
    const followed = this.incidents[event.incident];
    if (followed === undefined) return;
    followed.incident.add(event);
    if (event.type === "injection") followed.detail = event.detail;
    if (event.type === "cure") followed.curedAt = t;
    const texts = {
      injection: `${fault} (${followed.detail})`,
      onset: `${fault} takes hold`,
      cure: `the cause of ${fault} is gone`,
      recovery: `useful work again after ${fault}`,
    };
    keep(this.entries, { t, kind: event.type, agent, text: texts[event.type] }, MOST_ENTRIES);
  }

  private addInterference({ t, agent, fault, detail, active, entry, added }: Interference): void {
    if (added !== undefined) this.faults[entry] = added;
    const text = active ? `${fault} (${detail})` : `${fault} has ended`;
    keep(this.entries, { t, kind: active ? "injection" : "cure", agent, text }, MOST_ENTRIES);
  }

  addAlert({ t, agent, diagnosis, reason, standing }: Alert): void {
    this.alerts.get(agent)?.alarm(t, diagnosis, reason);
    if (standing !== "false") return;
    keep(this.entries, { t, kind: "false alarm", agent, text: `${diagnosis}, while nothing was wrong` }, MOST_ENTRIES);
  }
}

export function curesOf(entry: ScenarioFault): string {
  const fault = faults[entry.fault];
  const { cures = [], uncertainCures = [] } = fault === undefined ? {} : modeOf(fault, entry.with);
  const certain = cures.map((actions) => actions.join(", then ")).join(" or ") || "ends by itself";
  return [certain, ...uncertainCures.map((action) => `sometimes ${action}`)].join("; ");
}

/** The truth among what people did, oldest first. */
export function timelineOf(backstage: Backstage, board: Board): Entry[] {
  return [...board.entries, ...backstage.entries].sort((one, other) => one.t - other.t);
}
