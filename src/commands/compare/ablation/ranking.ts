// Ranks defences by paired runs with and without each one. docs/studies.md gives the method.
import type { Estimate } from "../../../score/statistics/estimate.js";
import {
  byMetric,
  pairedSamples,
  TESTED_METRICS,
  EFFECT_METRICS,
  testTogether,
  type Effect,
  type EffectMetricName,
} from "../pooled-effects.js";
import { madeNoDifference, type Pair } from "../paired-runs.js";

/** The best first. */
export const STANDINGS = ["gain", "trade-off", "unclear", "unused", "cost"] as const;
export type Standing = (typeof STANDINGS)[number];

const HEALTHY_METRICS: EffectMetricName[] = ["useful_work", "cost_usd"];

export interface DefenceEffect extends Pick<Effect, "change"> {
  without: number | null;
  with: number | null;
  /** With the defence minus without it. */
  difference: Estimate;
}

export interface ScenarioEffect extends DefenceEffect {
  scenario: string;
  metric: EffectMetricName;
}

export interface RankedDefence {
  defence: string;
  standing: Standing;
  pooled: Record<EffectMetricName, DefenceEffect>;
  /** What it costs while nothing is wrong. */
  healthy: Record<"useful_work" | "cost_usd", DefenceEffect>;
  /** Its `change` is `none` when recovery is sooner on most seeds there, and the interval of the mean still spans zero. */
  matters_most: ScenarioEffect | null;
  /** Its significant effects in single scenarios: gains first, by metric and then by size. */
  scenarios: ScenarioEffect[];
}

/** In each pair the baseline is without the defence, and the candidate with it. */
export interface DefenceRuns {
  defence: string;
  pairs: readonly (Pair & { scenario: string; healthy: boolean })[];
}

export function rankDefences(defences: readonly DefenceRuns[]): RankedDefence[] {
  const sampled = defences.map(({ defence, pairs }) => {
    const healthy = pairs.filter((pair) => pair.healthy);
    return { defence, pairs, pooled: pairedSamples(pairs), healthy: pairedSamples(healthy, HEALTHY_METRICS) };
  });
  const { effectOf } = testTogether(sampled.flatMap(({ pooled, healthy }) => [...pooled, ...healthy]));
  const ranked = sampled.map(({ defence, pairs, ...samples }): RankedDefence => {
    const pooled = byMetric(samples.pooled, (one) => asDefenceEffect(effectOf(one)));
    const healthy = byMetric(samples.healthy, (one) => asDefenceEffect(effectOf(one)));
    return {
      defence,
      standing: pairs.every(madeNoDifference) ? "unused" : standingOf(pooled, healthy.useful_work),
      pooled,
      healthy,
      ...byScenario(pairs),
    };
  });
  return ranked.sort(byValue);
}

function asDefenceEffect({ baseline, candidate, difference, change }: Effect): DefenceEffect {
  return { without: baseline, with: candidate, difference, change };
}

/** Useful work already nets a defence's gains against its cost, so a fall in it outweighs any other gain. */
function standingOf(pooled: RankedDefence["pooled"], whileHealthy: DefenceEffect): Standing {
  if (pooled.useful_work.change === "worse") return "cost";
  const changes = Object.values(pooled).map(({ change }) => change);
  const hasPrice = changes.includes("worse") || whileHealthy.change === "worse";
  if (changes.includes("better")) return hasPrice ? "trade-off" : "gain";
  return hasPrice ? "cost" : "unclear";
}

function byScenario(pairs: DefenceRuns["pairs"]): Pick<RankedDefence, "matters_most" | "scenarios"> {
  const samples = pairs.flatMap((pair) =>
    pairedSamples([pair], TESTED_METRICS).map((sample) => ({ scenario: pair.scenario, sample })),
  );
  const { testedChange, effectOf } = testTogether(samples.map(({ sample }) => sample));
  const order = ({ metric }: ScenarioEffect): number => TESTED_METRICS.indexOf(metric);
  const movedIn = (way: Effect["change"]): ScenarioEffect[] =>
    samples
      .filter(({ sample }) => testedChange(sample) === way)
      .map(({ scenario, sample }) => ({ scenario, metric: sample.name, ...asDefenceEffect(effectOf(sample)) }))
      .sort((one, other) => order(one) - order(other) || gainOf(other.metric, other) - gainOf(one.metric, one));
  const helped = movedIn("better").filter((effect) => gainOf(effect.metric, effect) > 0);
  const scenarios = [...helped, ...movedIn("worse")].filter(({ change }) => change !== "none");
  const unsure = helped.find(({ metric }) => metric === "mttr_s");
  return { matters_most: helped.find(({ change }) => change === "better") ?? unsure ?? null, scenarios };
}

function gainOf(name: EffectMetricName, { difference }: DefenceEffect): number {
  return -EFFECT_METRICS[name].worse * (difference.value ?? 0);
}

/**
 * Sorts by standing, then by each metric's significant gain in turn. Gains that are not significant only break the
 * remaining ties.
 */
function byValue(one: RankedDefence, other: RankedDefence): number {
  const keys = ({ standing, pooled }: RankedDefence): number[] => [
    -STANDINGS.indexOf(standing === "trade-off" ? "gain" : standing),
    ...TESTED_METRICS.map((name) => (pooled[name].change === "none" ? 0 : gainOf(name, pooled[name]))),
    ...TESTED_METRICS.map((name) => gainOf(name, pooled[name])),
  ];
  const others = keys(other);
  return keys(one).reduce((order, key, position) => order || (others[position] as number) - key, 0);
}
