/**
 * What one seed adds to a figure: seconds over incidents, misses over incidents, alarms over agent-days. The incidents
 * of one seed share their luck, so every interval treats the seed as the unit.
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

/** How many equal weights would give as steady a mean as these do (Kish's effective size). */
export function effectiveCount(weights: readonly number[]): number {
  const squares = sum(weights, (weight) => weight ** 2);
  return squares === 0 ? 0 : sum(weights, Math.abs) ** 2 / squares;
}

/** Joins several scenarios' tallies, seed by seed. */
export function poolBySeed(scenarios: readonly (readonly Tally[])[]): Tally[] {
  return (scenarios[0] ?? []).map((_, seed) => total(scenarios.map((tallies) => tallies[seed] as Tally)));
}
