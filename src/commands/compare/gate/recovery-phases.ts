// Splits the mean time to recover into three phases that add up to it.
import { roundFigure } from "../../../score/statistics/estimate.js";
import { ratio } from "../../../score/statistics/tally.js";
import type { RunSummary } from "../../../study/run-summary.js";
import {
  detectionTime,
  type IncidentTime,
  perIncident,
  recoveryTime,
  wasInjected,
} from "../../../study/run-tallies.js";
import type { Sides } from "./changed-parts.js";

export const PHASES = ["detection", "wrong_remedy", "remedy"] as const;
export type Phase = (typeof PHASES)[number];
/** Mean seconds for each incident. */
export type Phases = Record<Phase, Sides<number>>;

const untilDetected: IncidentTime = (incident, horizon_s) =>
  Math.min(detectionTime(incident, horizon_s), recoveryTime(incident, horizon_s));

/** Where no remedy ended the cause, all the time after the detection went on wrong remedies, or on none. */
const untilRightRemedy: IncidentTime = (incident, horizon_s) =>
  Math.min(
    Math.max(incident.remedy_s ?? Infinity, untilDetected(incident, horizon_s)),
    recoveryTime(incident, horizon_s),
  );

export function recoveryPhases(runs: Sides<readonly RunSummary[]>): Phases {
  const between = (from: IncidentTime, to: IncidentTime): Sides<number> => {
    const figure = perIncident(
      wasInjected,
      (incident, horizon_s) => to(incident, horizon_s) - from(incident, horizon_s),
    );
    const mean = (side: readonly RunSummary[]): number => roundFigure(ratio(side.map(figure))) ?? 0;
    return { baseline: mean(runs.baseline), candidate: mean(runs.candidate) };
  };
  return {
    detection: between(() => 0, untilDetected),
    wrong_remedy: between(untilDetected, untilRightRemedy),
    remedy: between(untilRightRemedy, recoveryTime),
  };
}

export function phaseThatGrewMost(phases: Phases): Phase {
  const growth = (phase: Phase): number => phases[phase].candidate - phases[phase].baseline;
  return PHASES.reduce((most, phase) => (growth(phase) > growth(most) ? phase : most));
}
