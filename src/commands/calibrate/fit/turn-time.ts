// Takes turn times apart as the fleet puts them together: pace × latency + output tokens ÷ tokens per second.
import { sum } from "../../../score/statistics/tally.js";
import { Histogram } from "./histogram.js";

/** A latency this far under the median is a quicker model's, or comes of a wrong count of tokens. */
const LEAST_BELIEVABLE = 0.15;
/** Logarithms are held within this of their median, so that a few slow turns do not set a task's pace. */
const FURTHEST_LOG = 1.5;

export interface TimedTurn {
  time_s: number;
  tokens: number;
}

function quantile(values: number[], share: number): number {
  return Float64Array.from(values).sort()[Math.floor(share * values.length)] ?? NaN;
}

/** Tukey's resistant line through the short turns and the longest tenth. Undefined if longer turns took no longer. */
export function tokensPerSecond(turns: readonly TimedTurn[]): number | undefined {
  const tokensOf = (some: readonly TimedTurn[]): number[] => some.map(({ tokens }) => tokens);
  const [middle, top] = [quantile(tokensOf(turns), 0.5), quantile(tokensOf(turns), 0.9)];
  const [short, long] = [turns.filter(({ tokens }) => tokens <= middle), turns.filter(({ tokens }) => tokens >= top)];
  const apart = quantile(tokensOf(long), 0.5) - quantile(tokensOf(short), 0.5);
  let slope = 0;
  const restOf = ({ time_s, tokens }: TimedTurn): number => time_s - slope * tokens;
  for (let round = 0; round < 8; round++) {
    slope += (0.7 * (quantile(long.map(restOf), 0.5) - quantile(short.map(restOf), 0.5))) / apart;
  }
  return slope > 0 && top > middle ? 1 / slope : undefined;
}

export interface Latencies {
  /** Each turn's time less its output's, with its task's pace still in it. */
  paced: Histogram;
  /** How many tasks had turns enough to show a pace. */
  tasks: number;
  paceSigma: number;
  correlation: number;
}

export function latenciesOf(tasks: readonly (readonly TimedTurn[])[], tokens_per_second: number): Latencies {
  const byTask = tasks.map((turns) => turns.map(({ time_s, tokens }) => time_s - tokens / tokens_per_second));
  const median = Math.max(0.01, quantile(byTask.flat(), 0.5));
  const paced = new Histogram();
  for (const rest of byTask.flat()) if (rest > LEAST_BELIEVABLE * median) paced.add(rest);

  const boundedLog = (rest: number): number =>
    Math.min(FURTHEST_LOG, Math.log(Math.max(rest / median, Math.exp(-FURTHEST_LOG))));
  const groups = byTask
    .filter((rests) => rests.length >= 3)
    .map((rests) => {
      const mean = sum(rests, boundedLog) / rests.length;
      return { mean, size: rests.length, deviations: rests.map((rest) => boundedLog(rest) - mean) };
    });
  // One-way analysis of variance: what lies between tasks, beyond what chance within them explains.
  const turns = sum(groups, ({ size }) => size);
  const overall = sum(groups, ({ mean, size }) => mean * size) / turns;
  const squares = sum(groups, ({ deviations }) => sum(deviations, (deviation) => deviation ** 2));
  const between = sum(groups, ({ mean, size }) => size * (mean - overall) ** 2) / (groups.length - 1);
  const usualSize = (turns - sum(groups, ({ size }) => size ** 2) / turns) / (groups.length - 1);
  const products = sum(groups, ({ deviations }) =>
    deviations.reduce((both, deviation, turn) => both + deviation * (deviations[turn - 1] ?? 0), 0),
  );
  return {
    paced,
    tasks: groups.length,
    paceSigma: Math.sqrt(Math.max(0, (between - squares / (turns - groups.length)) / usualSize)),
    correlation: Math.max(0, products / squares || 0),
  };
}
