/** Adds up the counts of each name, and puts the largest first. */
export function countsByName(counts: Iterable<readonly [name: string, count: number]>): Record<string, number> {
  const totals = new Map<string, number>();
  for (const [name, count] of counts) totals.set(name, (totals.get(name) ?? 0) + count);
  return Object.fromEntries([...totals].sort(([a, one], [b, other]) => other - one || (a < b ? -1 : 1)));
}
