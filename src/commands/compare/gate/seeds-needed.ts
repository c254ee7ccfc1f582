// About how many seeds would settle an inconclusive figure, if its estimate is the truth.
import { pValueOfIncrease } from "../../../score/statistics/p-values-and-correction.js";
import { MAX_SEEDS } from "../../../study/defaults.js";

const STEP = 1.05;
/** The standard errors in a one-sided 95% bound, and those that a new estimate stays within 4 times out of 5. */
const [BOUND_ERRORS, CHANCE_ERRORS] = [1.645, 0.842];
/** A study that is just large enough to show a worsening shows it half the time. */
const ROOM_TO_FAIL = 1.5;

export interface Unsettled {
  seeds: number;
  /** The estimate, its bound and its margin, where more is worse. */
  worsening: number;
  bound: number;
  margin: number;
  standardError: number;
  /** How much worse each seed was. */
  perSeed: readonly number[];
  /** The p-value at which its test would show a worsening. */
  level: number;
}

/** Null if no study that can be run would settle it. */
export function seedsToSettle(figure: Unsettled): number | null {
  const { seeds, worsening, bound, margin, perSeed, level } = figure;
  if (!Number.isFinite(worsening) || !Number.isFinite(bound)) return null;
  // A bound is the seeds' own spread, and an allowance for rare seeds. The second shrinks much faster.
  const error = Math.min(figure.standardError, (bound - worsening) / BOUND_ERRORS);
  const allowance = Math.sqrt(Math.max(0, (bound - worsening) ** 2 - (BOUND_ERRORS * error) ** 2));
  const isSettledBy = (times: number): boolean => {
    if (worsening > margin) return pValueOfIncrease(perSeed, times / ROOM_TO_FAIL) <= level;
    const spread = error / Math.sqrt(times);
    return worsening + CHANCE_ERRORS * spread + Math.hypot(BOUND_ERRORS * spread, (STEP * allowance) / times) <= margin;
  };
  for (let times = STEP; times * seeds <= MAX_SEEDS; times *= STEP) {
    if (isSettledBy(times)) return Math.min(MAX_SEEDS, roundUp(times * seeds));
  }
  return null;
}

/** To two digits. */
function roundUp(seeds: number): number {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(seeds)) - 1);
  return Math.ceil(seeds / unit) * unit;
}
