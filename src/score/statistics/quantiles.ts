import jStat from "jstat";
import { NO_INFERENCE, type Inference } from "./estimate.js";
import { effectiveCount } from "./tally.js";

/** The quantile at `share` of all values. Its bounds are order statistics, which assume no distribution. */
export function inferQuantile(valuesBySeed: readonly (readonly number[])[], share: number): Inference {
  const sorted = Float64Array.from(valuesBySeed.flat()).sort();
  if (sorted.length === 0) return NO_INFERENCE;
  const seeds = Math.round(effectiveCount(valuesBySeed.map((values) => values.length)));
  const atRank = (rank: number): number => sorted[rank - 1] as number;
  /** The probability that at least `rank` seeds fall under the true quantile. */
  const probabilityUnder = (rank: number): number => jStat.ibeta(share, rank, seeds - rank + 1);
  return {
    value: atRank(Math.ceil(share * sorted.length)),
    bound(level) {
      let rank = Math.ceil(share * seeds);
      if (level < 0.5) {
        while (rank >= 1 && probabilityUnder(rank) < 1 - level) rank--;
        return rank < 1 ? -Infinity : atRank(Math.floor(((rank - 1) * sorted.length) / seeds) + 1);
      }
      while (rank <= seeds && probabilityUnder(rank) > 1 - level) rank++;
      return rank > seeds ? Infinity : atRank(Math.ceil((rank * sorted.length) / seeds));
    },
  };
}
