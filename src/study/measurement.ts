import type { HistoryEpisode } from "../protocol/history.js";
import type { Period } from "../protocol/recorded-scenario.js";
import type { Outcome, SimulatedOutcome } from "../protocol/result.js";
import { countsByName } from "../score/counts-by-name.js";
import { inferRate, inferShare } from "../score/statistics/counts.js";
import { roundFigure, toEstimate, clampBounds, type Estimate } from "../score/statistics/estimate.js";
import { inferMean, inferMeanTime } from "../score/statistics/means.js";
import { inferQuantile } from "../score/statistics/quantiles.js";
import {
  detectionTime,
  falseAlarmsPerAgentDay,
  hadOnset,
  manualTakeovers,
  perIncident,
  perRun,
  recoveryTime,
  usefulWork,
  wasDefended,
  type Figure,
  type IncidentTime,
} from "./run-tallies.js";
import { type IncidentSummary, isFromFirstRelease, type RunSummary } from "./run-summary.js";
import { countTrajectoryBreaks, type TrajectoryBreaks } from "./trajectory-breaks.js";

const CURVE_STEPS = 90;
const MAX_WORST_SEEDS = 3;

export interface WorstSeed {
  seed: number;
  /** The run's slowest recovery, where an open incident counts as the horizon. Null when no incident had an onset. */
  recover_s: number | null;
  open: number;
  false_alarms: number;
  command: string;
}

export type LabelledIncident = Pick<IncidentSummary, "fault" | "detect_s" | "diagnosed" | "diagnoses"> & {
  label: Period;
};

/** What the figures of a recorded scenario rest on. */
export interface HistoryMeasurement {
  incidents: LabelledIncident[];
  false_episodes: HistoryEpisode[];
  /** Time at work outside every incident and ignored period. */
  healthy_agent_s: number;
  warnings: string[];
  /** Plays the history again, with a report of every episode. */
  command: string;
}

/** One scenario under one watchdog and fleet. Shares and times are over the incidents that had an onset. */
export interface Measurement {
  runs: number;
  outcomes: Record<SimulatedOutcome, number> & { recorded?: number };
  detected_share: Estimate;
  diagnosed_share: Estimate;
  recovered_share: Estimate;
  mttd_s: Estimate;
  detect_median_s: Estimate;
  detect_p95_s: Estimate;
  mttr_s: Estimate;
  recover_median_s: Estimate;
  recover_p95_s: Estimate;
  false_alarms_per_agent_day: Estimate;
  /** Totals over all runs, the noisiest first. Runs and results that 0.1.0 stored have none. */
  false_alarms_by_source?: Record<string, number>;
  /** This and the next four are means per run. */
  manual_takeovers: Estimate;
  useful_work: Estimate;
  wasted_tokens: Estimate;
  cost_usd: Estimate;
  tasks_lost: Estimate;
  /** The share of runs that missed an expectation of the scenario. */
  failed_share: Estimate;
  /** Present only when the scenario has trajectory expectations. */
  trajectory?: TrajectoryBreaks;
  /**
   * A confusion matrix. Each incident counts once: under its fault if diagnosed, else under its first wrong diagnosis,
   * `unknown`, or null if undetected. `defended` marks the undetected incidents that a defence ended.
   */
  confusion: { fault: string; diagnosis: string | null; defended?: true; incidents: number }[];
  /** `shares[i]` of the incidents had recovered `i * step_s` after their onset. The last step is the horizon. */
  recovered_over_time: { step_s: number; shares: number[] };
  worst_seeds: WorstSeed[];
  /** Present only for a recorded scenario. */
  history?: HistoryMeasurement;
}

export function measureRuns(runs: readonly RunSummary[], commandFor: (seed: number) => string): Measurement {
  const incidents = runs.flatMap((run) => run.incidents);
  const withOnset = incidents.filter(hadOnset);
  const horizon_s = runs[0]?.horizon_s ?? 0;
  const unseenIncidents = runs.some(isFromFirstRelease) ? 1 : undefined;
  const count = (outcome: Outcome): number => incidents.filter((incident) => incident.outcome === outcome).length;
  const mean = (figure: Figure, max = Infinity): Estimate =>
    toEstimate(clampBounds(0, max, inferMean(runs.map(figure))));
  const meanTime = (time: IncidentTime): Estimate =>
    toEstimate(
      clampBounds(0, horizon_s, inferMeanTime(runs.map(perIncident(hadOnset, time)), horizon_s, unseenIncidents)),
    );
  const share = (predicate: (incident: IncidentSummary) => boolean): Estimate =>
    toEstimate(inferShare(runs.map(perIncident(hadOnset, predicate))));
  const quantile = (time: IncidentTime, level: number): Estimate => {
    const times = runs.map((run) => run.incidents.filter(hadOnset).map((incident) => time(incident, horizon_s)));
    return toEstimate(clampBounds(0, horizon_s, inferQuantile(times, level)));
  };
  const trajectory = countTrajectoryBreaks(runs, commandFor);
  return {
    runs: runs.length,
    outcomes: {
      recovered: count("recovered"),
      open: count("open"),
      "no-effect": count("no-effect"),
      "not-injected": count("not-injected"),
    },
    detected_share: share((incident) => incident.detect_s !== null),
    diagnosed_share: share((incident) => incident.diagnosed),
    recovered_share: share((incident) => incident.outcome === "recovered"),
    mttd_s: meanTime(detectionTime),
    detect_median_s: quantile(detectionTime, 0.5),
    detect_p95_s: quantile(detectionTime, 0.95),
    mttr_s: meanTime(recoveryTime),
    recover_median_s: quantile(recoveryTime, 0.5),
    recover_p95_s: quantile(recoveryTime, 0.95),
    false_alarms_per_agent_day: toEstimate(inferRate(runs.map(falseAlarmsPerAgentDay))),
    false_alarms_by_source: falseAlarmsBySource(runs),
    manual_takeovers: toEstimate(inferRate(runs.map(manualTakeovers))),
    useful_work: mean(usefulWork, 1),
    wasted_tokens: mean(perRun((run) => run.wasted_tokens)),
    cost_usd: mean(perRun((run) => run.cost_usd)),
    tasks_lost: toEstimate(inferRate(runs.map(perRun((run) => run.tasks_lost)))),
    failed_share: toEstimate(inferShare(runs.map(perRun((run) => run.verdict === "fail")))),
    ...(trajectory && { trajectory }),
    confusion: confusionMatrixOf(withOnset),
    recovered_over_time: recoveryCurveOf(withOnset, horizon_s),
    worst_seeds: findWorstSeeds(runs, commandFor),
  };
}

export function falseAlarmsBySource(
  runs: readonly Pick<RunSummary, "false_alarms_by_source">[],
): Record<string, number> {
  return countsByName(runs.flatMap((run) => Object.entries(run.false_alarms_by_source ?? {})));
}

function diagnosedAs({ fault, diagnosed, diagnoses, detect_s }: IncidentSummary): string | null {
  if (diagnosed) return fault;
  if (detect_s === null) return null;
  return diagnoses.find((diagnosis) => diagnosis !== fault && diagnosis !== "unknown") ?? "unknown";
}

export function confusionMatrixOf(incidents: readonly IncidentSummary[]): Measurement["confusion"] {
  const cells = new Map<string, Measurement["confusion"][number]>();
  for (const incident of incidents) {
    const defended = wasDefended(incident) && { defended: true as const };
    const empty = { fault: incident.fault, diagnosis: diagnosedAs(incident), ...defended, incidents: 0 };
    const key = JSON.stringify(empty);
    const cell = cells.get(key) ?? empty;
    cell.incidents++;
    cells.set(key, cell);
  }
  return [...cells.values()].sort((one, other) => other.incidents - one.incidents);
}

function recoveryCurveOf(incidents: readonly IncidentSummary[], horizon_s: number): Measurement["recovered_over_time"] {
  const step_s = horizon_s / CURVE_STEPS;
  const recoveries = incidents.flatMap(({ outcome, recover_s }) => (outcome === "recovered" ? (recover_s ?? []) : []));
  const shareBy = (t: number): number => recoveries.filter((recover_s) => recover_s <= t).length / incidents.length;
  const length = incidents.length === 0 ? 0 : CURVE_STEPS + 1;
  return {
    step_s,
    shares: Array.from({ length }, (_, step) => roundFigure(shareBy((step * horizon_s) / CURVE_STEPS)) ?? 0),
  };
}

function findWorstSeeds(runs: readonly RunSummary[], commandFor: (seed: number) => string): WorstSeed[] {
  return runs
    .map(({ seed, incidents, horizon_s, false_alarms }) => {
      const times = incidents.filter(hadOnset).map((incident) => recoveryTime(incident, horizon_s));
      const open = incidents.filter(({ outcome }) => outcome === "open").length;
      return { seed, recover_s: roundFigure(Math.max(...times)), open, false_alarms };
    })
    .filter(({ recover_s, false_alarms }) => recover_s !== null || false_alarms > 0)
    .sort((a, b) => b.open - a.open || (b.recover_s ?? 0) - (a.recover_s ?? 0) || b.false_alarms - a.false_alarms)
    .slice(0, MAX_WORST_SEEDS)
    .map((worst) => ({ ...worst, command: commandFor(worst.seed) }));
}
