import { roundFigure } from "../../../score/statistics/estimate.js";
import { ratio } from "../../../score/statistics/tally.js";
import { withPreventedIncidents, type Pair } from "../paired-runs.js";
import type { RunSummary } from "../../../study/run-summary.js";
import type { MetricComparison, MetricComparisons } from "./verdicts.js";
import { METRICS, type MetricName } from "../../../study/metrics.js";

const MAX_SEEDS_LISTED = 3;

export interface DifferentSeed {
  seed: number;
  metric: MetricName;
  baseline: number | null;
  candidate: number | null;
}

function severity({ verdict, change }: MetricComparison): number {
  return verdict === "fail" ? 2 : change === "worse" ? 1 : 0;
}

/** Failures first, then what got worse, then by the size of the change relative to its margin. */
export function bySeverity(one: MetricComparison, other: MetricComparison): number {
  const moved = ({ difference, margin }: MetricComparison): number =>
    Math.abs(difference.value ?? 0) / Math.max(margin, Number.EPSILON);
  return severity(other) - severity(one) || moved(other) - moved(one);
}

/** Goes by the most severe metric on which any seed differs. If that got worse, seeds that worsened come first. */
export function mostDifferentSeeds(unpadded: Pair, metrics: MetricComparisons): DifferentSeed[] {
  const pair = withPreventedIncidents(unpadded);
  const ranked = (Object.entries(metrics) as [MetricName, MetricComparison][]).sort(([, a], [, b]) => bySeverity(a, b));
  for (const [metric, { change }] of ranked) {
    const { figure, worse } = METRICS[metric];
    const different = pair.baseline.flatMap((run, position) => {
      const [before, after] = [figure(run), figure(pair.candidate[position] as RunSummary)];
      const worsening = worse * (after.amount - before.amount);
      if (worsening === 0) return [];
      const found = {
        seed: run.seed,
        metric,
        baseline: roundFigure(ratio([before])),
        candidate: roundFigure(ratio([after])),
      };
      return { found, weight: change === "worse" ? worsening : Math.abs(worsening) };
    });
    different.sort((one, other) => other.weight - one.weight);
    if (different.length > 0) return different.slice(0, MAX_SEEDS_LISTED).map(({ found }) => found);
  }
  return [];
}
