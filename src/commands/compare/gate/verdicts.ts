// The rollout gate: gives a verdict for each metric from paired runs. docs/gating.md gives the method.
import type { Verdict } from "../../../protocol/result.js";
import { inferCountDifference, inferRate, inferShare } from "../../../score/statistics/counts.js";
import {
  exactInference,
  roundFigure,
  toEstimate,
  type Estimate,
  type Inference,
} from "../../../score/statistics/estimate.js";
import { inferMeanDifference, pairedStandardError } from "../../../score/statistics/means.js";
import {
  adjustByHolm,
  pValueOfIncrease,
  SIGNIFICANCE_LEVEL,
} from "../../../score/statistics/p-values-and-correction.js";
import { effectiveCount, poolBySeed, ratio } from "../../../score/statistics/tally.js";
import { onCommonSeeds, withPreventedIncidents, type Pair } from "../paired-runs.js";
import { judgeHealthyDay } from "./healthy-day.js";
import {
  marginFor,
  METRIC_NAMES,
  METRICS,
  type Margins,
  type Metric,
  type MetricName,
} from "../../../study/metrics.js";
import { seedsToSettle } from "./seeds-needed.js";
import type { Why } from "./why-types.js";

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
  judged_by: "bound" | "estimate" | "lower_bound";
  /** What the Holm-adjusted tests show, whatever the margin. */
  change: "better" | "worse" | "none";
  /** Only if inconclusive: about how many seeds would settle it, or null if none would. */
  seeds_needed?: number | null;
  /** Only if it is worse, or did not pass and looks worse, and a cause was found. */
  why?: Why;
}
export type MetricComparisons = Partial<Record<MetricName, MetricComparison>>;

export interface Judgement {
  verdict: Verdict;
  /** The metrics that are bounded over all scenarios together. */
  overall: MetricComparisons;
  /** In the order of the pairs. */
  scenarios: MetricComparisons[];
}

/** One metric, in one scenario or over all of them. */
interface MetricTest {
  name: MetricName;
  /** Where its comparison goes. */
  results: MetricComparisons;
  /** Whether the confidence bound must be within the margin, or only the estimate. */
  bounded: boolean;
  baseline: number;
  candidate: number;
  difference: Inference & { perSeed: number[] };
  seeds: number;
  standardError: number;
}

/** `level` is the error rate of the tests and of each bound. */
export function judge(unpadded: readonly Pair[], margins: Margins, level = SIGNIFICANCE_LEVEL): Judgement {
  const pairs = unpadded.map(withPreventedIncidents);
  const overall: MetricComparisons = {};
  const scenarios = pairs.map((pair): MetricComparisons => (pair.isHealthyDay ? judgeHealthyDay(pair, margins) : {}));
  const tests: MetricTest[] = [];
  // Shards of an earlier release have no margin for a later metric.
  for (const name of METRIC_NAMES.filter((metric) => metric in margins)) {
    const { needs, boundedIn }: Metric = METRICS[name];
    const applies = (pair: Pair): boolean => !pair.isHealthyDay && (needs === undefined || HAS[needs](pair));
    for (const [position, pair] of pairs.entries()) {
      const bounded = boundedIn === "every scenario" || (boundedIn === "healthy scenarios" && !hasIncidents(pair));
      const results = scenarios[position] as MetricComparisons;
      if (applies(pair)) tests.push({ name, results, bounded, ...compareMetric(METRICS[name], [pair]) });
    }
    if (boundedIn === "all scenarios together" && pairs.some(applies)) {
      tests.push({
        name,
        results: overall,
        bounded: true,
        ...compareMetric(METRICS[name], onCommonSeeds(pairs.filter(applies))),
      });
    }
  }
  const [worse, better] = [significantTests(tests, 1, level), significantTests(tests, -1, level)];
  const strictestLevel = SIGNIFICANCE_LEVEL / 2 / Math.max(1, tests.filter(hasDifferentSeeds).length);
  for (const test of tests) {
    const change = worse.has(test) ? "worse" : better.has(test) ? "better" : "none";
    test.results[test.name] = judgeTest(test, margins, change, level, strictestLevel);
  }
  return { verdict: worstVerdict([overall, ...scenarios]), overall, scenarios };
}

export function worstVerdict(groups: readonly MetricComparisons[]): Verdict {
  const verdicts = groups.flatMap((metrics) => Object.values(metrics).map(({ verdict }) => verdict));
  return verdicts.includes("fail") ? "fail" : verdicts.includes("inconclusive") ? "inconclusive" : "pass";
}

/** One figure over its margin is enough for a fail, and a pass takes all of them. */
export function seedsToSettleAll(groups: readonly MetricComparisons[]): {
  to_fail: number | null;
  to_pass: number | null;
} {
  const open = groups
    .flatMap((metrics) => Object.entries(metrics) as [MetricName, MetricComparison][])
    .filter(([, { verdict }]) => verdict === "inconclusive")
    .map(([name, { difference, margin, seeds_needed }]) => ({
      isOver: METRICS[name].worse * (difference.value ?? 0) > margin,
      seeds: seeds_needed ?? Infinity,
    }));
  const over = open.filter(({ isOver }) => isOver).map(({ seeds }) => seeds);
  const finite = (seeds: number): number | null => (Number.isFinite(seeds) ? seeds : null);
  return {
    to_fail: finite(Math.min(...over)),
    to_pass: over.length > 0 ? null : finite(Math.max(...open.map(({ seeds }) => seeds))),
  };
}

function hasIncidents({ baseline, candidate }: Pair): boolean {
  return [baseline, candidate].some((runs) => runs.some(({ incidents }) => incidents.length > 0));
}

const HAS = {
  incidents: hasIncidents,
  trajectory: ({ baseline }: Pair): boolean => baseline[0]?.trajectory !== undefined,
};

function compareMetric(metric: Metric, pairs: readonly Pair[]): Omit<MetricTest, "name" | "results" | "bounded"> {
  const byScenario = pairs.map((pair) => pair.baseline.map(metric.figure));
  const [before, after] = [poolBySeed(byScenario), poolBySeed(pairs.map((pair) => pair.candidate.map(metric.figure)))];
  const infer = (): MetricTest["difference"] => {
    if (pairs.every((pair) => pair.baseline === pair.candidate)) return { ...exactInference(0), perSeed: [] };
    if (metric.kind === "mean") return inferMeanDifference(before, after, metric.unit === "seconds");
    if (metric.kind === "rate") return inferCountDifference(before, after, inferRate);
    const defenceSides = effectiveCount(byScenario.flat().map(({ base }) => base));
    return inferCountDifference(before, after, (tallies) => inferShare(tallies, defenceSides));
  };
  return {
    baseline: ratio(before),
    candidate: ratio(after),
    difference: infer(),
    seeds: before.length,
    standardError: pairedStandardError(before, after),
  };
}

function hasDifferentSeeds({ difference }: MetricTest): boolean {
  return difference.perSeed.some((change) => change !== 0);
}

/**
 * The tests that show a change in this direction after Holm's adjustment. One in which no seed differs could never show
 * a change, so it is left out. Misses, wrong diagnoses and broken trajectories are too rare to survive an adjustment for all the other
 * tests, so they are a family of their own, and the two families split the error rate.
 */
function significantTests(tests: readonly MetricTest[], towardsWorse: 1 | -1, level: number): Set<MetricTest> {
  const tested = tests.filter(hasDifferentSeeds);
  const families = [true, false]
    .map((rare) => tested.filter(({ name }) => "rare" in METRICS[name] === rare))
    .filter((family) => family.length > 0);
  const significant = families.flatMap((family) => {
    const pValues = family.map(({ name, difference }) =>
      pValueOfIncrease(difference.perSeed.map((change) => change * METRICS[name].worse * towardsWorse)),
    );
    const adjusted = adjustByHolm(pValues);
    return family.filter((_, position) => (adjusted[position] as number) <= level / families.length);
  });
  // The interval is printed beside the change, so it must exclude zero too.
  return new Set(significant.filter(({ difference: { bound } }) => bound(0.025) > 0 || bound(0.975) < 0));
}

function judgeTest(
  test: MetricTest,
  margins: Margins,
  change: MetricComparison["change"],
  boundLevel: number,
  level: number,
): MetricComparison {
  const { worse } = METRICS[test.name];
  const margin = marginFor(margins[test.name], test.baseline || 0);
  const worsening = worse * test.difference.value;
  const bound = worse * test.difference.bound(worse === 1 ? 1 - boundLevel : boundLevel);
  const holds = (test.bounded ? bound : worsening) <= margin;
  const verdict = change === "worse" && worsening > margin ? "fail" : holds ? "pass" : "inconclusive";
  const perSeed = test.difference.perSeed.map((one) => one * worse);
  return {
    baseline: roundFigure(test.baseline),
    candidate: roundFigure(test.candidate),
    difference: toEstimate(test.difference),
    margin: roundFigure(margin) ?? margins[test.name].amount,
    verdict,
    worsening_bound: roundFigure(bound),
    judged_by: test.bounded ? "bound" : "estimate",
    change,
    ...(verdict === "inconclusive" && {
      seeds_needed: seedsToSettle({ ...test, worsening, bound, margin, perSeed, level }),
    }),
  };
}
