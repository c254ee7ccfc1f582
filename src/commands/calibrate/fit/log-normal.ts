// Fits a log-normal distribution with a maximum and an optional slower tail, by expectation-maximisation (EM).
import jStat from "jstat";
import type { LogNormal } from "../../../protocol/inputs.js";
import type { Histogram } from "./histogram.js";

const MAX_ITERATIONS = 2000;
/** The fit has converged when an iteration gains less log-likelihood than this for each value. */
const CONVERGENCE_TOLERANCE = 1e-9;
/** Keeps a component from collapsing onto a few equal values. */
const MIN_SIGMA = 0.1;
const MIN_VALUES_FOR_TAIL = 100;
const IQR_IN_SIGMAS = 1.349;
/** A fit with a tail is tried from each of these. */
const INITIAL_TAIL_SHARES = [0.03, 0.3];

/** A normal distribution of logarithms. */
interface Component {
  share: number;
  mean: number;
  sigma: number;
  /** The component is known in advance. It is not fitted, and is left out of the result. */
  fixed?: boolean;
}

interface LogValues {
  bins: { log: number; count: number }[];
  /** How many values were cut off at `limit`, so that their true size is unknown. */
  censored: number;
  limit: number;
  count: number;
}

/**
 * The result has a tail only if that fits better by the Bayesian information criterion. With `template`, the fit has
 * the same components as the template and starts from them. `knownComponent` describes a share of the values that has
 * another source, and is left out of the result.
 */
export function fitSpread(values: Histogram, template?: LogNormal, knownComponent?: LogNormal["tail"]): LogNormal {
  const logs = toLogValues(values);
  const fixed = knownComponent?.share
    ? [{ share: knownComponent.share, mean: Math.log(knownComponent.median), sigma: knownComponent.sigma, fixed: true }]
    : [];
  const fit = (...components: Component[]): ReturnType<typeof runEm> => {
    const refined = runEm([...components, ...fixed], logs);
    return { ...refined, components: refined.components.slice(0, components.length) };
  };
  const logQuantile = (share: number): number => Math.log(values.quantile(share));
  const sigma = Math.max(MIN_SIGMA, (logQuantile(0.75) - logQuantile(0.25)) / IQR_IN_SIGMAS);
  if (template?.tail !== undefined) {
    const { share, median, sigma } = template.tail;
    const body = { share: 1 - share, mean: Math.log(template.median), sigma: template.sigma };
    return toSpread(fit(body, { share, mean: Math.log(median), sigma }).components, values.max);
  }
  let best = fit({ share: 1, mean: logQuantile(0.5), sigma });
  let likelihoodToBeat = best.likelihood + 1.5 * Math.log(values.count);
  for (const share of template === undefined && values.count >= MIN_VALUES_FOR_TAIL ? INITIAL_TAIL_SHARES : []) {
    const body = { share: 1 - share, mean: logQuantile((1 - share) / 2), sigma };
    const mixed = fit(body, { share, mean: logQuantile(1 - share / 2), sigma });
    if (mixed.likelihood > likelihoodToBeat) [best, likelihoodToBeat] = [mixed, mixed.likelihood + 1];
  }
  const upperEnd = ({ mean, sigma }: Component): number => mean + 2 * sigma;
  return toSpread(
    best.components.toSorted((a, b) => upperEnd(a) - upperEnd(b)),
    values.max,
  );
}

function toLogValues(values: Histogram): LogValues {
  const bins = values.bins();
  const censored = values.countAtMax > 1 && values.countAtMax < values.count / 2 ? values.countAtMax : 0;
  const last = bins.at(-1);
  if (last !== undefined) last.count -= censored;
  return { bins, censored, limit: Math.log(values.max), count: values.count };
}

function toSpread(components: Component[], max: number): LogNormal {
  const [body, tail] = components as [Component, Component?];
  const medianOf = ({ mean }: Component): number => Math.min(max, Math.exp(mean));
  const spread = { median: medianOf(body), sigma: body.sigma, max };
  return tail ? { ...spread, tail: { share: tail.share, median: medianOf(tail), sigma: tail.sigma } } : spread;
}

function runEm(components: Component[], logs: LogValues): { components: Component[]; likelihood: number } {
  let likelihood = -Infinity;
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const next = emStep(components, logs);
    if (
      !(next.likelihood - likelihood > CONVERGENCE_TOLERANCE * logs.count) ||
      next.components.some(({ share }) => !(share > 0))
    )
      break;
    components = next.components;
    // The first guess's shares need not add up, so its likelihood does not count.
    if (iteration > 0) likelihood = next.likelihood;
  }
  return { components, likelihood };
}

/** One EM iteration. The likelihood is that of the input components. */
function emStep(
  components: Component[],
  { bins, censored, limit, count: total }: LogValues,
): { components: Component[]; likelihood: number } {
  const sums = components.map((component) => ({ ...component, density: 0, count: 0, sumOfLogs: 0, sumOfSquares: 0 }));
  let likelihood = 0;
  for (const { log, count } of bins) {
    let totalDensity = Number.MIN_VALUE;
    for (const component of sums)
      totalDensity += component.density =
        (component.share * normalDensity((log - component.mean) / component.sigma)) / component.sigma;
    likelihood += count * Math.log(totalDensity);
    for (const component of sums) {
      const weight = (count * component.density) / totalDensity;
      component.count += weight;
      component.sumOfLogs += weight * log;
      component.sumOfSquares += weight * log * log;
    }
  }
  if (censored > 0) {
    const survival = ({ mean, sigma }: Component): number => Math.max(1e-12, 1 - jStat.normal.cdf(limit, mean, sigma));
    const totalDensity = components.reduce((sum, component) => sum + component.share * survival(component), 0);
    likelihood += censored * Math.log(totalDensity);
    for (const component of sums) {
      // The moments of a normal distribution's tail beyond the limit.
      const { share, mean, sigma } = component;
      const weight = (censored * share * survival(component)) / totalDensity;
      const meanExcess = Math.max(limit - mean, (sigma * normalDensity((limit - mean) / sigma)) / survival(component));
      component.count += weight;
      component.sumOfLogs += weight * (mean + meanExcess);
      component.sumOfSquares += weight * (mean * mean + sigma * sigma + meanExcess * (limit + mean));
    }
  }
  const improved = sums.map(({ count, sumOfLogs, sumOfSquares, fixed }, position): Component => {
    if (fixed) return components[position] as Component;
    const mean = sumOfLogs / count;
    return {
      share: count / total,
      mean,
      sigma: Math.sqrt(Math.max(MIN_SIGMA ** 2, sumOfSquares / count - mean * mean)),
    };
  });
  return { components: improved, likelihood };
}

function normalDensity(deviation: number): number {
  return Math.exp(-0.5 * deviation * deviation) / Math.sqrt(2 * Math.PI);
}
