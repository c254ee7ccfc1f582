import { rounded } from "../../../score/statistics/estimate.js";
import { ratio } from "../../../score/statistics/tally.js";
import { withPrevented, type Pair } from "../paired-runs.js";
import type { RunSummary } from "../../../study/run-summary.js";
import type { MetricComparison, MetricComparisons } from "./judge.js";
import { METRICS, type MetricName } from "../../../study/metrics.js";

const SEEDS_NAMED = 3;

export interface DifferentSeed {
  seed: number;
  metric: MetricName;
  baseline: number | null;
  candidate: number | null;
}

function urgency({ verdict, change }: MetricComparison): number {
  return verdict === "fail" ? 2 : change === "worse" ? 1 : 0;
}

/** Sorts what most needs a look to the front: what failed, what got worse, then by how many margins it moved. */
export function byUrgency(one: MetricComparison, other: MetricComparison): number {
  const moved = ({ difference, margin }: MetricComparison): number =>
    Math.abs(difference.value ?? 0) / Math.max(margin, Number.EPSILON);
  return urgency(other) - urgency(one) || moved(other) - moved(one);
}

/** On the most urgent metric in which any seed differs. Where that got worse, the seeds that worsened come first. */
export function mostDifferentSeeds(asRun: Pair, metrics: MetricComparisons): DifferentSeed[] {
  const pair = withPrevented(asRun);
  const ranked = (Object.entries(metrics) as [MetricName, MetricComparison][]).sort(([, a], [, b]) => byUrgency(a, b));
  for (const [metric, { change }] of ranked) {
    const { figure, worse } = METRICS[metric];
    const different = pair.baseline.flatMap((run, position) => {
      const [before, after] = [figure(run), figure(pair.candidate[position] as RunSummary)];
      const worsening = worse * (after.amount - before.amount);
      if (worsening === 0) return [];
      const found = { seed: run.seed, metric, baseline: rounded(ratio([before])), candidate: rounded(ratio([after])) };
      return { found, weight: change === "worse" ? worsening : Math.abs(worsening) };
    });
    different.sort((one, other) => other.weight - one.weight);
    if (different.length > 0) return different.slice(0, SEEDS_NAMED).map(({ found }) => found);
  }
  return [];
}
