import type { Verdict } from "../../protocol/result.js";
import { inferRate, inferShare } from "../../score/statistics/counts.js";
import { toEstimate, clampBounds, type Estimate } from "../../score/statistics/estimate.js";
import { inferMean, inferMeanTime } from "../../score/statistics/means.js";
import { effectiveCount, poolBySeed, type Tally } from "../../score/statistics/tally.js";
import { falseAlarmsPerAgentDay, hadOnset, perIncident, usefulWork, type Figure } from "../../study/run-tallies.js";
import { METRICS } from "../../study/metrics.js";
import type { RunSummary } from "../../study/run-summary.js";

/** One value of each parameter. Times are over all scenarios together, with a prevented incident as 0 s. */
export interface SweepPoint {
  values: Record<string, string>;
  mttd_s: Estimate;
  mttr_s: Estimate;
  detected_share: Estimate;
  useful_work: Estimate;
  /** On `healthy`. */
  false_alarms_per_agent_day: Estimate;
  /** Whether the false alarms are within the budget, by one-sided 95% bounds. */
  budget: Verdict;
}

export const BUDGET_WORDS: Record<Verdict, string> = { pass: "within", fail: "over", inconclusive: "unsure" };

export function measurePoint(
  values: SweepPoint["values"],
  { scenarios, healthy }: { scenarios: readonly (readonly RunSummary[])[]; healthy: readonly RunSummary[] },
  budget: number,
): SweepPoint {
  const tallies = (figure: Figure): Tally[][] => scenarios.map((runs) => runs.map(figure));
  const mean = (figure: Figure, max = Infinity): Estimate =>
    toEstimate(clampBounds(0, max, inferMean(poolBySeed(tallies(figure)))));
  const horizon_s = Math.max(0, ...scenarios.map(([run]) => (run?.incidents.length ? run.horizon_s : 0)));
  const meanTime = (figure: Figure): Estimate =>
    toEstimate(clampBounds(0, horizon_s, inferMeanTime(poolBySeed(tallies(figure)), horizon_s)));
  const detected = tallies(perIncident(hadOnset, ({ detect_s }) => detect_s !== null));
  const falseAlarms = inferRate(healthy.map(falseAlarmsPerAgentDay));
  return {
    values,
    mttd_s: meanTime(METRICS.mttd_s.figure),
    mttr_s: meanTime(METRICS.mttr_s.figure),
    detected_share: toEstimate(
      inferShare(poolBySeed(detected), effectiveCount(detected.flat().map(({ base }) => base))),
    ),
    useful_work: mean(usefulWork, 1),
    false_alarms_per_agent_day: toEstimate(falseAlarms),
    budget: falseAlarms.bound(0.95) <= budget ? "pass" : falseAlarms.bound(0.05) > budget ? "fail" : "inconclusive",
  };
}

/** The fastest to detect of those shown to be within the budget or, if none is, of those that seem to be. */
export function bestPoint(points: readonly SweepPoint[], budget: number): SweepPoint | undefined {
  const time = ({ mttd_s }: SweepPoint): number => mttd_s.value ?? Infinity;
  const noise = (point: SweepPoint): number => point.false_alarms_per_agent_day.value ?? Infinity;
  const ranked = points
    .filter((point) => time(point) < Infinity && noise(point) <= budget)
    .sort((one, other) => time(one) - time(other) || noise(one) - noise(other));
  return ranked.find((point) => point.budget === "pass") ?? ranked[0];
}
