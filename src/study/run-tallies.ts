// What one run adds to each figure of a study.
import { sum, type Tally } from "../score/statistics/tally.js";
import type { IncidentSummary, RunSummary } from "./run-summary.js";

export const DAY_S = 86_400;

export type Figure = (run: RunSummary) => Tally;
export type IncidentTime = (incident: IncidentSummary, horizon_s: number) => number;

export function hadOnset({ outcome }: IncidentSummary): boolean {
  return outcome === "recovered" || outcome === "open";
}

export function wasInjected({ outcome }: IncidentSummary): boolean {
  return outcome !== "not-injected";
}

/** An incident that never recovers stays in the average, and counts as the horizon. */
export const recoveryTime: IncidentTime = (incident, horizon_s) =>
  hadOnset(incident) ? Math.min(horizon_s, incident.recover_s ?? horizon_s) : 0;

/** An undetected incident counts as its whole duration. */
export const detectionTime: IncidentTime = (incident, horizon_s) =>
  hadOnset(incident) ? Math.min(horizon_s, incident.detect_s ?? recoveryTime(incident, horizon_s)) : 0;

/** A defence ended the incident before any alert. No alarm was needed, so it does not count as a miss. */
export function wasDefended({ detect_s, recovered_by }: IncidentSummary): boolean {
  return detect_s === null && recovered_by === "defence";
}

export function wasMissed(incident: IncidentSummary): boolean {
  return hadOnset(incident) && incident.detect_s === null && !wasDefended(incident);
}

/** It was misnamed, only called `unknown`, or missed. */
export function wasUndiagnosed(incident: IncidentSummary): boolean {
  return hadOnset(incident) && !incident.diagnosed && !wasDefended(incident);
}

/**
 * A measurement counts the incidents that had an onset. A comparison counts all injected ones, to reward prevention.
 */
export function perIncident(
  isCounted: (incident: IncidentSummary) => boolean,
  amountOf: (incident: IncidentSummary, horizon_s: number) => number | boolean,
): Figure {
  return ({ incidents, horizon_s }) => {
    const counted = incidents.filter(isCounted);
    return { amount: sum(counted, (incident) => Number(amountOf(incident, horizon_s))), base: counted.length };
  };
}

export function perRun(amountOf: (run: RunSummary) => number | boolean): Figure {
  return (run) => ({ amount: Number(amountOf(run)), base: 1 });
}

export const falseAlarmsPerAgentDay: Figure = (run) => ({
  amount: run.false_alarms,
  base: run.healthy_agent_s / DAY_S,
});
export const usefulWork = perRun((run) => run.useful_work);
export const brokenTrajectories = perRun((run) => sum(run.trajectory ?? [], ({ broken }) => Number(broken)));
export const manualTakeovers = perRun((run) => run.manual_takeovers);
