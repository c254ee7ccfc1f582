// A fit by likelihood follows the many quick values, and may miss the few slow ones that thresholds meet. This bends a
// spread, as little as it can, so that simulated steps have the real p50, p90 and p99.
import jStat from "jstat";
import type { LogNormal } from "../../../protocol/inputs.js";
import type { Histogram } from "./histogram.js";

const PERCENTILES = [0.5, 0.9, 0.99];
/** A percentile that is this close is left alone, since the rest is chance. */
const CLOSE_ENOUGH = 1.08;
/** A round changes no odds by more than this factor. */
const MAX_ODDS_FACTOR = 2.5;
/** How much more a percentile counts than each point at which the spread should stay as it is. */
const PERCENTILE_WEIGHT = 30;
const MIN_SIGMA = 0.05;
/** Keeps a spread that never reaches a value from being stretched to it. */
const MIN_SHARE = 5e-4;

/** The odds of a draw above `value` should change by this factor. */
export interface Correction {
  value: number;
  oddsFactor: number;
  /** The share of all values that is lacking above it. */
  lacking: number;
}

const logit = (share: number): number => Math.log((share + MIN_SHARE) / (1 - share + MIN_SHARE));

/** None if the simulated percentiles are close enough. `offset` is the part of each value that the spread does not draw. */
export function correctionsFor(real: Histogram, simulated: Histogram, offset = 0): Correction[] {
  const isOff = (share: number): boolean =>
    Math.abs(Math.log(simulated.quantile(share) / real.quantile(share))) > Math.log(CLOSE_ENOUGH);
  const known = PERCENTILES.filter((share) => real.count * (1 - share) >= 5);
  if (!known.some(isOff)) return [];
  return known.map((share) => {
    const value = real.quantile(share);
    const above = simulated.countOver(value) / simulated.count;
    const factor = Math.exp(logit(1 - share) - logit(above));
    const oddsFactor = isOff(share) ? Math.min(MAX_ODDS_FACTOR, Math.max(1 / MAX_ODDS_FACTOR, factor)) : 1;
    return { value: Math.max(value / 4, value - offset), oddsFactor, lacking: oddsFactor > 1 ? 1 - share - above : 0 };
  });
}

/** A slow turn is mostly spent writing, so latency alone cannot bring the p90 down. This does half of the way. */
export function correctSpeed(tokens_per_second: number, real: Histogram, simulated: Histogram): number {
  const excess = simulated.quantile(0.9) / real.quantile(0.9);
  return excess > CLOSE_ENOUGH ? tokens_per_second * Math.sqrt(excess) : tokens_per_second;
}

export function correctSpread(spread: LogNormal, corrections: readonly Correction[]): LogNormal {
  const reachable = corrections.filter(({ value }) => value < spread.max);
  if (reachable.every(({ oddsFactor }) => oddsFactor === 1)) return spread;
  const { median, sigma, max, tail = { share: 0.001, median: median * Math.exp(2 * sigma), sigma } } = spread;
  const around = (part: { median: number; sigma: number }): number[] =>
    [-1.5, -0.5, 0.5, 1.5].map((deviation) => part.median * Math.exp(deviation * part.sigma));
  const points = [
    ...reachable.map((correction) => ({ ...correction, weight: PERCENTILE_WEIGHT })),
    ...[...around(spread), ...around(tail)].map((value) => ({ value, oddsFactor: 1, lacking: 0, weight: 1 })),
  ].map(({ value, oddsFactor, lacking, weight }) => {
    const above = shareAbove(spread, value);
    // Where the spread hardly reaches, no factor makes up for what is lacking.
    const least = lacking > above ? logit(Math.min(0.99, above + lacking)) : -Infinity;
    return { value, weight, target: Math.max(least, logit(above) + Math.log(oddsFactor)) };
  });
  const toSpread = ([a = 0, b = 0, c = 0, d = 0, e = 0]: number[]): LogNormal => ({
    median: Math.min(max, Math.exp(a)),
    sigma: Math.max(MIN_SIGMA, Math.exp(b)),
    max,
    tail: {
      share: 1 / (1 + Math.exp(-c)),
      median: Math.min(max, Math.exp(d)),
      sigma: Math.max(MIN_SIGMA, Math.exp(e)),
    },
  });
  const error = (values: number[]): number => {
    const bent = toSpread(values);
    return points.reduce(
      (sum, { value, weight, target }) => sum + weight * (logit(shareAbove(bent, value)) - target) ** 2,
      0,
    );
  };
  // Where the tail has become a second body, a fresh start frees it for the slowest percentile.
  const middle = median ** (1 - tail.share) * tail.median ** tail.share;
  const starts = [
    [median, sigma, tail.share / (1.001 - tail.share), tail.median, tail.sigma],
    [middle, Math.max(sigma, tail.sigma), 0.01, reachable.at(-1)?.value ?? max, 0.5],
  ];
  const ends = starts.map((start) =>
    minimise(
      error,
      start.map((value) => Math.log(Math.max(1e-6, value))),
    ),
  );
  return toSpread(ends.reduce((one, other) => (error(other) < error(one) ? other : one)));
}

function shareAbove({ median, sigma, tail }: LogNormal, value: number): number {
  const above = (part: { median: number; sigma: number }): number =>
    1 - jStat.normal.cdf(Math.log(value), Math.log(part.median), Math.max(MIN_SIGMA, part.sigma));
  return tail === undefined
    ? above({ median, sigma })
    : (1 - tail.share) * above({ median, sigma }) + tail.share * above(tail);
}

/** A compass search: it tries a step each way along each axis, and halves the step when none helps. */
function minimise(error: (values: number[]) => number, start: number[]): number[] {
  let [best, least] = [start, error(start)];
  for (let step = 0.25, sweep = 0; step > 0.005 && sweep < 200; sweep++) {
    const before = least;
    for (const axis of start.keys()) {
      for (const move of [step, -step]) {
        const candidate = best.with(axis, (best[axis] as number) + move);
        const tried = error(candidate);
        if (tried < least - 1e-4) [best, least] = [candidate, tried];
      }
    }
    if (least === before) step /= 2;
  }
  return best;
}
