// The rollout gate: paired runs in, a verdict for each metric out. docs/gating.md gives the method.
import type { Verdict } from "../../../protocol/result.js";
import { inferCountDifference, inferRate, inferShare } from "../../../score/statistics/counts.js";
import { exactly, rounded, toEstimate, type Estimate, type Inference } from "../../../score/statistics/estimate.js";
import { inferMeanDifference } from "../../../score/statistics/means.js";
import { adjustByHolm, chanceOfRise, SIGNIFICANCE } from "../../../score/statistics/significance.js";
import { effectiveCount, pool, ratio } from "../../../score/statistics/tally.js";
import { withPrevented, type Pair } from "../paired-runs.js";
import { METRIC_NAMES, METRICS, type Margins, type Metric, type MetricName } from "../../../study/metrics.js";

export interface MetricComparison {
  baseline: number | null;
  candidate: number | null;
  /** Candidate minus baseline. */
  difference: Estimate;
  margin: number;
  verdict: Verdict;
  /** With 95% confidence the candidate is worse by no more than this. Negative when it is surely better. */
  worsening_bound: number | null;
  /** What has to be within the margin for a pass. */
  judged_by: "bound" | "estimate";
  /** What the Holm-adjusted tests show, whatever the margin. */
  change: "better" | "worse" | "none";
}
export type MetricComparisons = Partial<Record<MetricName, MetricComparison>>;

export interface Judgement {
  verdict: Verdict;
  /** The metrics that are bounded over all scenarios together. */
  overall: MetricComparisons;
  /** In the order of the pairs. */
  scenarios: MetricComparisons[];
}

interface Cell {
  name: MetricName;
  into: MetricComparisons;
  bounded: boolean;
  baseline: number;
  candidate: number;
  difference: Inference & { perSeed: number[] };
}

export function judge(asRun: readonly Pair[], margins: Margins): Judgement {
  const pairs = asRun.map(withPrevented);
  const overall: MetricComparisons = {};
  const scenarios = pairs.map((): MetricComparisons => ({}));
  const cells: Cell[] = [];
  for (const name of METRIC_NAMES) {
    const { needs, boundedIn }: Metric = METRICS[name];
    const applies = (pair: Pair): boolean => needs === undefined || HAS[needs](pair);
    for (const [position, pair] of pairs.entries()) {
      const bounded = boundedIn === "every scenario" || (boundedIn === "healthy scenarios" && !hasIncidents(pair));
      const into = scenarios[position] as MetricComparisons;
      if (applies(pair)) cells.push({ name, into, bounded, ...compareOn(METRICS[name], [pair]) });
    }
    if (boundedIn === "all scenarios together" && pairs.some(applies)) {
      cells.push({ name, into: overall, bounded: true, ...compareOn(METRICS[name], pairs.filter(applies)) });
    }
  }
  const [worse, better] = [shownToMove(cells, 1), shownToMove(cells, -1)];
  for (const cell of cells) {
    cell.into[cell.name] = judgeCell(cell, margins, worse.has(cell) ? "worse" : better.has(cell) ? "better" : "none");
  }
  return { verdict: verdictOver([overall, ...scenarios]), overall, scenarios };
}

export function verdictOver(groups: readonly MetricComparisons[]): Verdict {
  const verdicts = groups.flatMap((metrics) => Object.values(metrics).map(({ verdict }) => verdict));
  return verdicts.includes("fail") ? "fail" : verdicts.includes("inconclusive") ? "inconclusive" : "pass";
}

function hasIncidents({ baseline, candidate }: Pair): boolean {
  return [baseline, candidate].some((runs) => runs.some(({ incidents }) => incidents.length > 0));
}

const HAS = {
  incidents: hasIncidents,
  trajectory: ({ baseline }: Pair): boolean => baseline[0]?.trajectory !== undefined,
};

function compareOn(metric: Metric, pairs: readonly Pair[]): Pick<Cell, "baseline" | "candidate" | "difference"> {
  const byScenario = pairs.map((pair) => pair.baseline.map(metric.figure));
  const [before, after] = [pool(byScenario), pool(pairs.map((pair) => pair.candidate.map(metric.figure)))];
  const infer = (): Cell["difference"] => {
    if (pairs.every((pair) => pair.baseline === pair.candidate)) return { ...exactly(0), perSeed: [] };
    if (metric.kind === "mean") return inferMeanDifference(before, after, metric.unit === "seconds");
    if (metric.kind === "rate") return inferCountDifference(before, after, inferRate);
    const trials = effectiveCount(byScenario.flat().map(({ base }) => base));
    return inferCountDifference(before, after, (tallies) => inferShare(tallies, trials));
  };
  return { baseline: ratio(before), candidate: ratio(after), difference: infer() };
}

/**
 * A cell in which no seed differs could never show a change, so it takes no part in the adjustment. Misses and broken
 * trajectories are so few that the many other cells would drown them, so they are adjusted apart, and the two families
 * share the error rate.
 */
function shownToMove(cells: readonly Cell[], towardsWorse: 1 | -1): Set<Cell> {
  const tested = cells.filter(({ difference }) => difference.perSeed.some((change) => change !== 0));
  const families = [true, false]
    .map((rare) => tested.filter(({ name }) => "rare" in METRICS[name] === rare))
    .filter((family) => family.length > 0);
  const significant = families.flatMap((family) => {
    const pValues = family.map(({ name, difference }) =>
      chanceOfRise(difference.perSeed.map((change) => change * METRICS[name].worse * towardsWorse)),
    );
    const adjusted = adjustByHolm(pValues);
    return family.filter((_, position) => (adjusted[position] as number) <= SIGNIFICANCE / families.length);
  });
  // No change is claimed that the interval printed beside it leaves in doubt.
  return new Set(significant.filter(({ difference: { bound } }) => bound(0.025) > 0 || bound(0.975) < 0));
}

function judgeCell(cell: Cell, margins: Margins, change: MetricComparison["change"]): MetricComparison {
  const { worse } = METRICS[cell.name];
  const { amount, of_baseline } = margins[cell.name];
  const margin = Math.max(amount, of_baseline * (cell.baseline || 0));
  const worsening = worse * cell.difference.value;
  const bound = worse * cell.difference.bound(worse === 1 ? 1 - SIGNIFICANCE : SIGNIFICANCE);
  const holds = (cell.bounded ? bound : worsening) <= margin;
  return {
    baseline: rounded(cell.baseline),
    candidate: rounded(cell.candidate),
    difference: toEstimate(cell.difference),
    margin: rounded(margin) ?? amount,
    verdict: change === "worse" && worsening > margin ? "fail" : holds ? "pass" : "inconclusive",
    worsening_bound: rounded(bound),
    judged_by: cell.bounded ? "bound" : "estimate",
    change,
  };
}
