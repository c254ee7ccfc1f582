// The effects of a change, pooled over several scenarios. Unlike the gate's metrics, these have no margins.
import { inferCountDifference, inferRate } from "../../score/statistics/counts.js";
import {
  exactInference,
  roundFigure,
  toEstimate,
  type Estimate,
  type Inference,
} from "../../score/statistics/estimate.js";
import { inferMeanDifference } from "../../score/statistics/means.js";
import { adjustByHolm, pValueOfIncrease, SIGNIFICANCE_LEVEL } from "../../score/statistics/p-values-and-correction.js";
import { poolBySeed, ratio, type Tally } from "../../score/statistics/tally.js";
import { perRun } from "../../study/run-tallies.js";
import { METRICS, type Metric } from "../../study/metrics.js";
import { withPreventedIncidents, type Pair } from "./paired-runs.js";

export type EffectMetric = Pick<Metric, "label" | "unit" | "figure" | "kind" | "worse">;

const PER_RUN = { unit: "per run", kind: "mean", worse: 1 } as const;

/** In order of importance, which is how an ablation ranks defences. */
export const EFFECT_METRICS = {
  mttr_s: METRICS.mttr_s,
  useful_work: METRICS.useful_work,
  tasks_lost: { ...PER_RUN, label: "tasks lost", kind: "rate", figure: perRun((run) => run.tasks_lost) },
  wasted_tokens: { ...PER_RUN, label: "wasted tokens", figure: perRun((run) => run.wasted_tokens) },
  cost_usd: { ...PER_RUN, label: "dollars", figure: perRun((run) => run.cost_usd) },
} satisfies Record<string, EffectMetric>;

export type EffectMetricName = keyof typeof EFFECT_METRICS;
export const EFFECT_METRIC_NAMES = Object.keys(EFFECT_METRICS) as EffectMetricName[];
/** Cost is shown but not tested: a stalled agent spends nothing, so a lower cost may be good or bad. */
export const TESTED_METRICS: EffectMetricName[] = EFFECT_METRIC_NAMES.filter((name) => name !== "cost_usd");

export interface Effect {
  baseline: number | null;
  candidate: number | null;
  /** Candidate minus baseline. */
  difference: Estimate;
  /** `better` or `worse` only if an adjusted test shows it and the interval leaves out zero. */
  change: "better" | "worse" | "none";
}
export type Effects = Record<EffectMetricName, Effect>;

/** One metric on both sides, seed by seed. */
export interface PairedSample {
  name: EffectMetricName;
  before: Tally[];
  after: Tally[];
  /** How many scenarios have data for this metric. */
  scenarios: number;
  /** The sides have the same inputs. */
  same: boolean;
}

export function pairedSamples(
  pairs: readonly Pair[],
  names: readonly EffectMetricName[] = EFFECT_METRIC_NAMES,
): PairedSample[] {
  const filled = pairs.map(withPreventedIncidents);
  const same = pairs.every(({ baseline, candidate }) => baseline === candidate);
  return names.map((name) => {
    const tallies = (side: "baseline" | "candidate"): Tally[][] =>
      filled.map((pair) => pair[side].map(EFFECT_METRICS[name].figure));
    const [before, after] = [tallies("baseline"), tallies("candidate")];
    const scenarios = before.filter((each) => each.some(({ base }) => base > 0)).length;
    return { name, before: poolBySeed(before), after: poolBySeed(after), scenarios, same };
  });
}

/**
 * Tests the samples as one Holm-adjusted family, so that a long table shows no gains by luck. An interval is slow to
 * compute, so `effectOf` does that on demand.
 */
export function testTogether(family: readonly PairedSample[]): {
  /** What the test says, whether or not the interval agrees. */
  testedChange(sample: PairedSample): Effect["change"];
  effectOf(sample: PairedSample): Effect;
} {
  const tested = family
    .filter(({ name }) => TESTED_METRICS.includes(name))
    .map((sample) => ({ sample, changes: changesBySeed(sample) }))
    .filter(({ changes }) => changes.some((change) => change !== 0));
  const directions = new Map<PairedSample, number>();
  for (const direction of [1, -1]) {
    const pValues = adjustByHolm(tested.map(({ changes }) => pValueOfRise(changes.map((one) => one * direction))));
    for (const [position, { sample }] of tested.entries()) {
      if ((pValues[position] as number) <= SIGNIFICANCE_LEVEL) directions.set(sample, direction);
    }
  }
  const testedChange = (sample: PairedSample): Effect["change"] => {
    const direction = directions.get(sample);
    return direction === undefined ? "none" : direction === EFFECT_METRICS[sample.name].worse ? "worse" : "better";
  };
  return {
    testedChange,
    effectOf(sample) {
      const difference = inferDifference(sample);
      const clearOfZero = difference.bound(0.025) > 0 ? 1 : difference.bound(0.975) < 0 ? -1 : 0;
      const shown = directions.get(sample) === clearOfZero;
      return {
        baseline: roundFigure(ratio(sample.before)),
        candidate: roundFigure(ratio(sample.after)),
        difference: toEstimate(difference),
        change: shown ? testedChange(sample) : "none",
      };
    },
  };
}

export function byMetric<Value>(
  samples: readonly PairedSample[],
  valueOf: (one: PairedSample) => Value,
): Record<EffectMetricName, Value> {
  return Object.fromEntries(samples.map((one) => [one.name, valueOf(one)])) as Record<EffectMetricName, Value>;
}

export function pooledEffects(pairs: readonly Pair[]): Effects {
  const samples = pairedSamples(pairs);
  return byMetric(samples, testTogether(samples).effectOf);
}

/**
 * Tests both the changes and their signed ranks, and doubles the smaller p-value. By size alone, one long incident
 * hides a change that holds on every seed. By rank alone, a rare large gain counts for little.
 */
function pValueOfRise(changes: readonly number[]): number {
  const bySize = changes.filter((change) => change !== 0).sort((one, other) => Math.abs(one) - Math.abs(other));
  let rank = 0;
  const ranks = bySize.map((change, position) => {
    if (Math.abs(change) !== Math.abs(bySize[position - 1] ?? 0)) rank = position + 1;
    return Math.sign(change) * rank;
  });
  return Math.min(1, 2 * Math.min(pValueOfIncrease(changes), pValueOfIncrease(ranks)));
}

/** A seed on which one side had no incident gives no time to compare, and counts as no change. */
function changesBySeed({ before, after }: PairedSample): number[] {
  return before.map((tally, seed) => ratio([after[seed] as Tally]) - ratio([tally]) || 0);
}

function inferDifference({ name, before, after, scenarios, same }: PairedSample): Inference {
  const { kind, unit }: EffectMetric = EFFECT_METRICS[name];
  if (same && !Number.isNaN(ratio(before))) return exactInference(0);
  if (kind === "rate") return inferCountDifference(before, after, inferRate);
  return inferMeanDifference(before, after, unit === "seconds", scenarios);
}
