// Fits the fleet's spread, a log-normal with a cut-off and perhaps a slower tail, by expectation-maximisation.
import jStat from "jstat";
import type { LogNormal } from "../../../protocol/inputs.js";
import type { Histogram } from "./histogram.js";

const ROUNDS = 2000;
/** The gain in log-likelihood for each value under which the fit has settled. */
const SETTLED = 1e-9;
/** Keeps a part from shrinking onto a few equal values. */
const LEAST_SIGMA = 0.1;
const LEAST_FOR_A_TAIL = 100;
const QUARTILES_APART_SIGMAS = 1.349;
/** The shares from which a fit with a tail is tried. */
const TAIL_GUESSES = [0.03, 0.3];

/** A normal distribution of logarithms. */
interface Part {
  share: number;
  mean: number;
  sigma: number;
  /** Known beforehand, and no part of the spread. */
  given?: boolean;
}

interface Logs {
  bins: { log: number; count: number }[];
  /** Values known only to have reached `limit`. */
  cutOff: number;
  limit: number;
  count: number;
}

/**
 * It has a tail only if that fits better by the Bayesian information criterion. With `like`, the fit has that
 * spread's parts and starts from them. `others` is a known share of the values that comes from elsewhere.
 */
export function fitSpread(values: Histogram, like?: LogNormal, others?: LogNormal["tail"]): LogNormal {
  const logs = logsOf(values);
  const given = others?.share
    ? [{ share: others.share, mean: Math.log(others.median), sigma: others.sigma, given: true }]
    : [];
  const fit = (...parts: Part[]): ReturnType<typeof refine> => {
    const refined = refine([...parts, ...given], logs);
    return { ...refined, parts: refined.parts.slice(0, parts.length) };
  };
  const at = (share: number): number => Math.log(values.quantile(share));
  const sigma = Math.max(LEAST_SIGMA, (at(0.75) - at(0.25)) / QUARTILES_APART_SIGMAS);
  if (like?.tail !== undefined) {
    const { share, median, sigma } = like.tail;
    const body = { share: 1 - share, mean: Math.log(like.median), sigma: like.sigma };
    return toSpread(fit(body, { share, mean: Math.log(median), sigma }).parts, values.max);
  }
  let best = fit({ share: 1, mean: at(0.5), sigma });
  let toBeat = best.likelihood + 1.5 * Math.log(values.count);
  for (const share of like === undefined && values.count >= LEAST_FOR_A_TAIL ? TAIL_GUESSES : []) {
    const body = { share: 1 - share, mean: at((1 - share) / 2), sigma };
    const mixed = fit(body, { share, mean: at(1 - share / 2), sigma });
    if (mixed.likelihood > toBeat) [best, toBeat] = [mixed, mixed.likelihood + 1];
  }
  const slowEnd = ({ mean, sigma }: Part): number => mean + 2 * sigma;
  return toSpread(
    best.parts.toSorted((a, b) => slowEnd(a) - slowEnd(b)),
    values.max,
  );
}

function logsOf(values: Histogram): Logs {
  const bins = values.bins();
  const cutOff = values.atMax > 1 && values.atMax < values.count / 2 ? values.atMax : 0;
  const last = bins.at(-1);
  if (last !== undefined) last.count -= cutOff;
  return { bins, cutOff, limit: Math.log(values.max), count: values.count };
}

function toSpread(parts: Part[], max: number): LogNormal {
  const [body, tail] = parts as [Part, Part?];
  const medianOf = ({ mean }: Part): number => Math.min(max, Math.exp(mean));
  const spread = { median: medianOf(body), sigma: body.sigma, max };
  return tail ? { ...spread, tail: { share: tail.share, median: medianOf(tail), sigma: tail.sigma } } : spread;
}

function refine(parts: Part[], logs: Logs): { parts: Part[]; likelihood: number } {
  let likelihood = -Infinity;
  for (let round = 0; round < ROUNDS; round++) {
    const next = improve(parts, logs);
    if (!(next.likelihood - likelihood > SETTLED * logs.count) || next.parts.some(({ share }) => !(share > 0))) break;
    parts = next.parts;
    // The first guess's shares need not add up, so its likelihood does not count.
    if (round > 0) likelihood = next.likelihood;
  }
  return { parts, likelihood };
}

/** One round. The likelihood is that of the parts that came in. */
function improve(parts: Part[], { bins, cutOff, limit, count: total }: Logs): { parts: Part[]; likelihood: number } {
  const sums = parts.map((part) => ({ ...part, chance: 0, count: 0, first: 0, second: 0 }));
  let likelihood = 0;
  for (const { log, count } of bins) {
    let whole = Number.MIN_VALUE;
    for (const part of sums) whole += part.chance = (part.share * density((log - part.mean) / part.sigma)) / part.sigma;
    likelihood += count * Math.log(whole);
    for (const part of sums) {
      const own = (count * part.chance) / whole;
      part.count += own;
      part.first += own * log;
      part.second += own * log * log;
    }
  }
  if (cutOff > 0) {
    const beyond = ({ mean, sigma }: Part): number => Math.max(1e-12, 1 - jStat.normal.cdf(limit, mean, sigma));
    const whole = parts.reduce((sum, part) => sum + part.share * beyond(part), 0);
    likelihood += cutOff * Math.log(whole);
    for (const part of sums) {
      // The moments of a normal distribution's end beyond the limit.
      const { share, mean, sigma } = part;
      const own = (cutOff * share * beyond(part)) / whole;
      const lift = Math.max(limit - mean, (sigma * density((limit - mean) / sigma)) / beyond(part));
      part.count += own;
      part.first += own * (mean + lift);
      part.second += own * (mean * mean + sigma * sigma + lift * (limit + mean));
    }
  }
  const improved = sums.map(({ count, first, second, given }, position): Part => {
    if (given) return parts[position] as Part;
    const mean = first / count;
    return { share: count / total, mean, sigma: Math.sqrt(Math.max(LEAST_SIGMA ** 2, second / count - mean * mean)) };
  });
  return { parts: improved, likelihood };
}

function density(deviation: number): number {
  return Math.exp(-0.5 * deviation * deviation) / Math.sqrt(2 * Math.PI);
}
