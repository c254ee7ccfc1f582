// Checks a study's options against its limits.
import { MAX_SEED } from "../protocol/limits.js";
import { InputError } from "../protocol/errors.js";
import { quote, formatNumber } from "../text/format.js";
import { DEFAULT_SEEDS, MAX_RUNS, MAX_SEEDS } from "./defaults.js";

export interface SeedOptions {
  /** The number of seeds. Defaults to 300, of which a comparison may leave out those that it does not need. */
  seeds?: number;
  /** Defaults to 1. */
  firstSeed?: number;
}

export function checkInteger(name: string, value: number, min: number, max: number): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new InputError(`${name} is ${quote(value)}; it must be a whole number from ${min} to ${max}`);
}

export function readSeeds({ seeds = DEFAULT_SEEDS, firstSeed = 1 }: SeedOptions): {
  first_seed: number;
  seeds: number;
} {
  checkInteger("The number of seeds", seeds, 1, MAX_SEEDS);
  // Leaves room for twice the seeds, because a sweep confirms its choice on as many fresh ones.
  return { first_seed: checkInteger("The first seed", firstSeed, 0, MAX_SEED - 2 * seeds + 1), seeds };
}

export function checkRunCount(runs: number): void {
  if (runs <= MAX_RUNS) return;
  const [requested, max] = [runs, MAX_RUNS].map(formatNumber);
  throw new InputError(`That is ${requested} runs, and a study holds ${max} at most; take fewer seeds or scenarios`);
}
