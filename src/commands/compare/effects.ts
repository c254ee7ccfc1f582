// What a change buys and costs over several scenarios together. Unlike the gate's metrics, these have no margins.
import { inferCountDifference, inferRate } from "../../score/statistics/counts.js";
import { exactly, rounded, toEstimate, type Estimate, type Inference } from "../../score/statistics/estimate.js";
import { inferMeanDifference } from "../../score/statistics/means.js";
import { adjustByHolm, chanceOfRise, SIGNIFICANCE } from "../../score/statistics/significance.js";
import { pool, ratio, type Tally } from "../../score/statistics/tally.js";
import { perRun } from "../../study/figures.js";
import { METRICS, type Metric } from "../../study/metrics.js";
import { withPrevented, type Pair } from "./paired-runs.js";

export type Stake = Pick<Metric, "label" | "unit" | "figure" | "kind" | "worse">;

const PER_RUN = { unit: "per run", kind: "mean", worse: 1 } as const;

/** In the order in which they count. */
export const STAKES = {
  mttr_s: METRICS.mttr_s,
  useful_work: METRICS.useful_work,
  tasks_lost: { ...PER_RUN, label: "tasks lost", kind: "rate", figure: perRun((run) => run.tasks_lost) },
  wasted_tokens: { ...PER_RUN, label: "wasted tokens", figure: perRun((run) => run.wasted_tokens) },
  cost_usd: { ...PER_RUN, label: "dollars", figure: perRun((run) => run.cost_usd) },
} satisfies Record<string, Stake>;

export type StakeName = keyof typeof STAKES;
export const STAKE_NAMES = Object.keys(STAKES) as StakeName[];
/** A stalled agent spends nothing, so more dollars are neither good nor bad news. */
export const JUDGED_STAKES: StakeName[] = STAKE_NAMES.filter((name) => name !== "cost_usd");

export interface Effect {
  baseline: number | null;
  candidate: number | null;
  /** Candidate minus baseline. */
  difference: Estimate;
  /** `better` or `worse` only if an adjusted test shows it and the interval leaves out zero. */
  change: "better" | "worse" | "none";
}
export type Effects = Record<StakeName, Effect>;

/** One figure on both sides, seed by seed. */
export interface Contrast {
  name: StakeName;
  before: Tally[];
  after: Tally[];
  /** How many of them add to the figure. */
  scenarios: number;
  /** The sides have the same inputs. */
  same: boolean;
}

export function contrastsOf(pairs: readonly Pair[], names: readonly StakeName[] = STAKE_NAMES): Contrast[] {
  const filled = pairs.map(withPrevented);
  const same = pairs.every(({ baseline, candidate }) => baseline === candidate);
  return names.map((name) => {
    const tallies = (side: keyof Pair): Tally[][] => filled.map((pair) => pair[side].map(STAKES[name].figure));
    const [before, after] = [tallies("baseline"), tallies("candidate")];
    const scenarios = before.filter((each) => each.some(({ base }) => base > 0)).length;
    return { name, before: pool(before), after: pool(after), scenarios, same };
  });
}

/**
 * Tests a family of contrasts together, so that a long table does not show gains by luck. An interval is dear, and is
 * worked out only for those that are asked for.
 */
export function testTogether(family: readonly Contrast[]): {
  /** Which way the test alone says that it moved. */
  tendency(contrast: Contrast): Effect["change"];
  effectOf(contrast: Contrast): Effect;
} {
  const tested = family
    .filter(({ name }) => JUDGED_STAKES.includes(name))
    .map((contrast) => ({ contrast, changes: changesBySeed(contrast) }))
    .filter(({ changes }) => changes.some((change) => change !== 0));
  const directions = new Map<Contrast, number>();
  for (const direction of [1, -1]) {
    const pValues = adjustByHolm(
      tested.map(({ changes }) => chanceOfEitherRise(changes.map((one) => one * direction))),
    );
    for (const [position, { contrast }] of tested.entries()) {
      if ((pValues[position] as number) <= SIGNIFICANCE) directions.set(contrast, direction);
    }
  }
  const tendency = (contrast: Contrast): Effect["change"] => {
    const direction = directions.get(contrast);
    return direction === undefined ? "none" : direction === STAKES[contrast.name].worse ? "worse" : "better";
  };
  return {
    tendency,
    effectOf(contrast) {
      const difference = inferDifference(contrast);
      const clearOfZero = difference.bound(0.025) > 0 ? 1 : difference.bound(0.975) < 0 ? -1 : 0;
      const shown = directions.get(contrast) === clearOfZero;
      return {
        baseline: rounded(ratio(contrast.before)),
        candidate: rounded(ratio(contrast.after)),
        difference: toEstimate(difference),
        change: shown ? tendency(contrast) : "none",
      };
    },
  };
}

export function byStake<Value>(
  contrasts: readonly Contrast[],
  valueOf: (one: Contrast) => Value,
): Record<StakeName, Value> {
  return Object.fromEntries(contrasts.map((one) => [one.name, valueOf(one)])) as Record<StakeName, Value>;
}

export function pooledEffects(pairs: readonly Pair[]): Effects {
  const contrasts = contrastsOf(pairs);
  return byStake(contrasts, testTogether(contrasts).effectOf);
}

/** By size, one long incident drowns a change that holds on every seed. By rank, a rare large gain counts for little. */
function chanceOfEitherRise(changes: readonly number[]): number {
  const bySize = changes.filter((change) => change !== 0).sort((one, other) => Math.abs(one) - Math.abs(other));
  let rank = 0;
  const ranks = bySize.map((change, position) => {
    if (Math.abs(change) !== Math.abs(bySize[position - 1] ?? 0)) rank = position + 1;
    return Math.sign(change) * rank;
  });
  return Math.min(1, 2 * Math.min(chanceOfRise(changes), chanceOfRise(ranks)));
}

/** A seed in which a side had no incident says nothing of their times. */
function changesBySeed({ before, after }: Contrast): number[] {
  return before.map((tally, seed) => ratio([after[seed] as Tally]) - ratio([tally]) || 0);
}

function inferDifference({ name, before, after, scenarios, same }: Contrast): Inference {
  const { kind, unit }: Stake = STAKES[name];
  if (same && !Number.isNaN(ratio(before))) return exactly(0);
  if (kind === "rate") return inferCountDifference(before, after, inferRate);
  return inferMeanDifference(before, after, unit === "seconds", scenarios);
}
