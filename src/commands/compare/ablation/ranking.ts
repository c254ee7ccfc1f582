// Paired runs with and without each defence in, the defences in order of worth out. docs/studies.md gives the method.
import type { Estimate } from "../../../score/statistics/estimate.js";
import { byStake, contrastsOf, JUDGED_STAKES, STAKES, testTogether, type Effect, type StakeName } from "../effects.js";
import { madeNoDifference, type Pair } from "../paired-runs.js";

/** The best first. */
export const STANDINGS = ["gain", "trade-off", "unclear", "unused", "cost"] as const;
export type Standing = (typeof STANDINGS)[number];

const ON_HEALTHY: StakeName[] = ["useful_work", "cost_usd"];

export interface DefenceEffect extends Pick<Effect, "change"> {
  without: number | null;
  with: number | null;
  /** With the defence minus without it. */
  difference: Estimate;
}

export interface ScenarioEffect extends DefenceEffect {
  scenario: string;
  metric: StakeName;
}

export interface RankedDefence {
  defence: string;
  standing: Standing;
  pooled: Record<StakeName, DefenceEffect>;
  /** What it costs while nothing is wrong. */
  healthy: Record<"useful_work" | "cost_usd", DefenceEffect>;
  /** Its `change` is `none` when recovery is sooner on most seeds there, and the interval of the mean still spans zero. */
  matters_most: ScenarioEffect | null;
  /** Each figure that it is shown to move in one scenario: gains first, by figure and then by size. */
  scenarios: ScenarioEffect[];
}

/** In each pair the baseline is without the defence, and the candidate with it. */
export interface DefenceRuns {
  defence: string;
  pairs: readonly (Pair & { scenario: string; healthy: boolean })[];
}

export function rankDefences(defences: readonly DefenceRuns[]): RankedDefence[] {
  const contrasted = defences.map(({ defence, pairs }) => {
    const healthy = pairs.filter((pair) => pair.healthy);
    return { defence, pairs, pooled: contrastsOf(pairs), healthy: contrastsOf(healthy, ON_HEALTHY) };
  });
  const { effectOf } = testTogether(contrasted.flatMap(({ pooled, healthy }) => [...pooled, ...healthy]));
  const ranked = contrasted.map(({ defence, pairs, ...contrasts }): RankedDefence => {
    const pooled = byStake(contrasts.pooled, (one) => asDefenceEffect(effectOf(one)));
    const healthy = byStake(contrasts.healthy, (one) => asDefenceEffect(effectOf(one)));
    return {
      defence,
      standing: pairs.every(madeNoDifference) ? "unused" : standingOf(pooled, healthy.useful_work),
      pooled,
      healthy,
      ...byScenario(pairs),
    };
  });
  return ranked.sort(byWorth);
}

function asDefenceEffect({ baseline, candidate, difference, change }: Effect): DefenceEffect {
  return { without: baseline, with: candidate, difference, change };
}

/** Useful work is what is left of a defence's gains after its price, so a fall in it outweighs any other gain. */
function standingOf(pooled: RankedDefence["pooled"], whileHealthy: DefenceEffect): Standing {
  if (pooled.useful_work.change === "worse") return "cost";
  const changes = Object.values(pooled).map(({ change }) => change);
  const hasPrice = changes.includes("worse") || whileHealthy.change === "worse";
  if (changes.includes("better")) return hasPrice ? "trade-off" : "gain";
  return hasPrice ? "cost" : "unclear";
}

function byScenario(pairs: DefenceRuns["pairs"]): Pick<RankedDefence, "matters_most" | "scenarios"> {
  const contrasts = pairs.flatMap((pair) =>
    contrastsOf([pair], JUDGED_STAKES).map((contrast) => ({ scenario: pair.scenario, contrast })),
  );
  const { tendency, effectOf } = testTogether(contrasts.map(({ contrast }) => contrast));
  const order = ({ metric }: ScenarioEffect): number => JUDGED_STAKES.indexOf(metric);
  const tending = (way: Effect["change"]): ScenarioEffect[] =>
    contrasts
      .filter(({ contrast }) => tendency(contrast) === way)
      .map(({ scenario, contrast }) => ({ scenario, metric: contrast.name, ...asDefenceEffect(effectOf(contrast)) }))
      .sort((one, other) => order(one) - order(other) || gainOf(other.metric, other) - gainOf(one.metric, one));
  const helped = tending("better").filter((effect) => gainOf(effect.metric, effect) > 0);
  const scenarios = [...helped, ...tending("worse")].filter(({ change }) => change !== "none");
  const unsure = helped.find(({ metric }) => metric === "mttr_s");
  return { matters_most: helped.find(({ change }) => change === "better") ?? unsure ?? null, scenarios };
}

function gainOf(name: StakeName, { difference }: DefenceEffect): number {
  return -STAKES[name].worse * (difference.value ?? 0);
}

/**
 * Those that buy something come first, by each figure in turn. A difference that is not shown counts as zero, until
 * nothing else is left to go by.
 */
function byWorth(one: RankedDefence, other: RankedDefence): number {
  const keys = ({ standing, pooled }: RankedDefence): number[] => [
    -STANDINGS.indexOf(standing === "trade-off" ? "gain" : standing),
    ...JUDGED_STAKES.map((name) => (pooled[name].change === "none" ? 0 : gainOf(name, pooled[name]))),
    ...JUDGED_STAKES.map((name) => gainOf(name, pooled[name])),
  ];
  const others = keys(other);
  return keys(one).reduce((order, key, position) => order || (others[position] as number) - key, 0);
}
