import jStat from "jstat";
import { Random } from "../../sim/random.js";
import { exactInference, NO_INFERENCE, type Inference } from "./estimate.js";
import { ratio, residuals, sum, total, type Tally } from "./tally.js";

const RESAMPLES = 1999;
/**
 * A floor on a resample's standard error, as a share of the sample's. When one or two seeds hold all the variance, many
 * resamples have none, and their t would be infinite. With the floor, one such seed gets about the Poisson bound for
 * one event.
 */
const MIN_ERROR_SHARE = 1 / 4;
/** A standard error this small relative to the mean is only rounding error. */
const ROUNDING_TOLERANCE = 1e-12;

/** The rule of three: of a kind of incident that a study has 3 of on average, 1 study in 20 has none. */
const UNSEEN_INCIDENTS = 3;

/** Amount per base over all seeds, such as the mean time of an incident. */
export function inferMean(tallies: readonly Tally[]): Inference {
  const informative = tallies.filter(({ base }) => base > 0);
  return bootstrap(ratio(informative), influences(informative));
}

/**
 * The mean time of an incident. One incident in a thousand may last until the horizon, and a study can easily see no
 * such incident, so the upper bound allows for some.
 */
export function inferMeanTime(
  tallies: readonly Tally[],
  horizon_s: number,
  unseenIncidents = UNSEEN_INCIDENTS,
): Inference {
  const { value, bound } = inferMean(tallies);
  const unseen = (horizon_s - value) * Math.min(1, unseenIncidents / total(tallies).base);
  return { value, bound: (level) => (level < 0.5 ? bound(level) : value + Math.hypot(bound(level) - value, unseen)) };
}

/**
 * Candidate minus baseline, paired by seed. `perSeed` has that difference as its mean. With `longTail`,
 * a rare seed may differ by as much as the figure itself, however alike all others are. Where each tally pools several
 * `scenarios`, each of them has unseen seeds of its own, and those partly cancel.
 */
export function inferMeanDifference(
  baseline: readonly Tally[],
  candidate: readonly Tally[],
  longTail = false,
  scenarios = 1,
): Inference & { perSeed: number[] } {
  const value = ratio(candidate) - ratio(baseline);
  if (Number.isNaN(value)) return { ...NO_INFERENCE, perSeed: [] };
  const informative = (_: Tally, seed: number): boolean => Boolean(baseline[seed]?.base || candidate[seed]?.base);
  const before = influences(baseline.filter(informative));
  const after = influences(candidate.filter(informative));
  const deviations = after.map((influence, seed) => influence - (before[seed] as number));
  const unpairedSpread = Math.sqrt(sum([...before, ...after], (influence) => influence ** 2) / deviations.length);
  const unseen = longTail ? Math.max(unpairedSpread, ratio(baseline), ratio(candidate)) : unpairedSpread;
  return {
    ...allowForUnseen(bootstrap(value, deviations), unseen / deviations.length / Math.sqrt(scenarios)),
    perSeed: deviations.map((deviation) => value + deviation),
  };
}

/** The standard error of the candidate's figure minus the baseline's, paired by seed. */
export function pairedStandardError(baseline: readonly Tally[], candidate: readonly Tally[]): number {
  const before = influences(baseline);
  const deviations = influences(candidate).map((influence, seed) => influence - (before[seed] as number));
  return Math.sqrt(sum(deviations, (deviation) => deviation ** 2)) / deviations.length;
}

/**
 * Paired runs are often identical except on a rare seed, and a bootstrap knows only the seeds that it saw. Seeing no
 * such seed is consistent with about three (the Poisson bound for zero events). So each bound allows for that many
 * seeds, each differing as much as two unrelated runs do.
 */
function allowForUnseen({ value, bound }: Inference, perSeed: number): Inference {
  return {
    value,
    bound(level) {
      const unseen = -Math.log(Math.min(level, 1 - level));
      return value + Math.sign(level - 0.5) * Math.hypot(bound(level) - value, unseen * perSeed);
    },
  };
}

/** Each seed's influence on the ratio (the delta method). To first order, the ratio varies as their mean does. */
function influences(tallies: readonly Tally[]): number[] {
  const meanBase = total(tallies).base / tallies.length;
  return residuals(tallies).map((residual) => residual / meanBase);
}

/** A studentized bootstrap, which follows the skew of times. It is never narrower than Student's t interval. */
function bootstrap(value: number, deviations: readonly number[]): Inference {
  const seeds = deviations.length;
  if (seeds < 2) return { ...NO_INFERENCE, value };
  const error = Math.sqrt(sum(deviations, (deviation) => deviation ** 2) / (seeds - 1) / seeds);
  if (error <= ROUNDING_TOLERANCE * Math.abs(value)) return exactInference(value);
  const pivots = resampledPivots(Float64Array.from(deviations), MIN_ERROR_SHARE * error);
  return {
    value,
    bound(level) {
      const resampled = -(pivots[Math.round((1 - level) * (RESAMPLES + 1)) - 1] as number);
      const widest = level < 0.5 ? Math.min : Math.max;
      return value + error * widest(resampled, jStat.studentt.inv(level, seeds - 1));
    },
  };
}

function resampledPivots(deviations: Float64Array, minError: number): Float64Array {
  const seeds = deviations.length;
  const { next } = new Random("bootstrap");
  const pivots = new Float64Array(RESAMPLES);
  for (let resample = 0; resample < RESAMPLES; resample++) {
    let drawnSum = 0;
    let squareSum = 0;
    for (let draw = 0; draw < seeds; draw++) {
      const deviation = deviations[(next() * seeds) | 0] as number;
      drawnSum += deviation;
      squareSum += deviation * deviation;
    }
    const variance = Math.max(0, squareSum - (drawnSum * drawnSum) / seeds) / (seeds - 1);
    pivots[resample] = drawnSum / seeds / Math.max(minError, Math.sqrt(variance / seeds));
  }
  return pivots.sort();
}
