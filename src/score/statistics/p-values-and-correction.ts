import jStat from "jstat";
import { effectiveCount, sum } from "./tally.js";

/** The probability of reporting a change where there is none, over a whole family of tests. */
export const SIGNIFICANCE_LEVEL = 0.05;

/**
 * The one-sided p-value for an increase: the probability of a sum this high if each seed's difference were equally
 * likely to have either sign. With equal-sized differences this is the exact sign test. Unequal ones are treated as
 * fewer equal ones with the same variance. Unlike a bootstrap's p-value it has no floor, so it can stay significant
 * after adjustment for any number of tests. `copies` gives what a study that many times as large would show.
 */
export function pValueOfIncrease(differences: readonly number[], copies = 1): number {
  const totalChange = sum(differences, Math.abs);
  const totalIncrease = sum(differences, (difference) => Math.max(0, difference));
  if (totalIncrease === 0) return 1;
  const trials = copies * effectiveCount(differences);
  const increases = (trials * totalIncrease) / totalChange;
  return jStat.ibeta(0.5, increases, trials - increases + 1);
}

/** Holm's adjustment: the probability that any adjusted p-value falls under a level by chance is at most that level. */
export function adjustByHolm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  const order = pValues.map((p, position) => ({ p, position })).sort((one, other) => one.p - other.p);
  let runningMax = 0;
  for (const [rank, { p, position }] of order.entries()) {
    runningMax = Math.max(runningMax, Math.min(1, p * (order.length - rank)));
    adjusted[position] = runningMax;
  }
  return adjusted;
}
