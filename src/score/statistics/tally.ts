/**
 * One seed's numerator and denominator for a figure: seconds over incidents, misses over incidents, or alarms over
 * agent-days. The incidents of one seed are correlated, so every interval treats the seed as the sampling unit.
 */
export interface Tally {
  amount: number;
  base: number;
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

export function total(tallies: readonly Tally[]): Tally {
  return { amount: sum(tallies, ({ amount }) => amount), base: sum(tallies, ({ base }) => base) };
}

/** NaN when the base is zero. */
export function ratio(tallies: readonly Tally[]): number {
  const { amount, base } = total(tallies);
  return base === 0 ? NaN : amount / base;
}

/** How far each seed's amount is from what its base would give at the overall ratio. */
export function residuals(tallies: readonly Tally[]): number[] {
  const overall = ratio(tallies);
  return tallies.map(({ amount, base }) => amount - overall * base);
}

/** Kish's effective sample size: the number of equal weights that would give a mean with the same variance. */
export function effectiveCount(weights: readonly number[]): number {
  const squares = sum(weights, (weight) => weight ** 2);
  return squares === 0 ? 0 : sum(weights, Math.abs) ** 2 / squares;
}

/** Adds up several scenarios' tallies, seed by seed. */
export function poolBySeed(scenarios: readonly (readonly Tally[])[]): Tally[] {
  return (scenarios[0] ?? []).map((_, seed) => total(scenarios.map((tallies) => tallies[seed] as Tally)));
}
