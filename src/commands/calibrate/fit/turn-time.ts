// Splits turn times into the terms of the fleet's formula: pace × latency + output tokens ÷ tokens per second.
import { sum } from "../../../score/statistics/tally.js";
import { Histogram } from "./histogram.js";

/** A latency below this share of the median comes from a faster model, or from a wrong token count. */
const MIN_PLAUSIBLE_LATENCY_SHARE = 0.15;
/** Logarithms are clamped to this distance from their median, so that a few slow turns do not set a task's pace. */
const MAX_LOG_DEVIATION = 1.5;
const P90_IN_SIGMAS = 1.282;

export interface TimedTurn {
  time_s: number;
  tokens: number;
}

function quantile(values: number[], share: number): number {
  return Float64Array.from(values).sort()[Math.floor(share * values.length)] ?? NaN;
}

/** Tukey's resistant line through the short turns and the longest tenth. Undefined if longer turns took no longer. */
export function estimateTokensPerSecond(turns: readonly TimedTurn[]): number | undefined {
  const tokensOf = (group: readonly TimedTurn[]): number[] => group.map(({ tokens }) => tokens);
  const [middle, top] = [quantile(tokensOf(turns), 0.5), quantile(tokensOf(turns), 0.9)];
  const [short, long] = [turns.filter(({ tokens }) => tokens <= middle), turns.filter(({ tokens }) => tokens >= top)];
  const tokenGap = quantile(tokensOf(long), 0.5) - quantile(tokensOf(short), 0.5);
  let slope = 0;
  const residualOf = ({ time_s, tokens }: TimedTurn): number => time_s - slope * tokens;
  for (let round = 0; round < 8; round++) {
    slope += (0.7 * (quantile(long.map(residualOf), 0.5) - quantile(short.map(residualOf), 0.5))) / tokenGap;
  }
  return slope > 0 && top > middle ? 1 / slope : undefined;
}

/** Only the faster half counts, since a slow start can make any turn slow. */
export function estimateSpeedSigma(turns: readonly TimedTurn[]): number {
  const speeds = turns.map(({ time_s, tokens }) => Math.log(tokens / time_s));
  return (quantile(speeds, 0.9) - quantile(speeds, 0.5)) / P90_IN_SIGMAS;
}

export interface Latencies {
  /** Each turn's time minus the time to generate its output. It still includes the task's pace. */
  paced: Histogram;
  /** How many tasks had enough turns to show a pace. */
  tasks: number;
  paceSigma: number;
  correlation: number;
}

export function estimateLatencies(tasks: readonly (readonly TimedTurn[])[], tokens_per_second: number): Latencies {
  const byTask = tasks.map((turns) => turns.map(({ time_s, tokens }) => time_s - tokens / tokens_per_second));
  const median = Math.max(0.01, quantile(byTask.flat(), 0.5));
  const paced = new Histogram();
  for (const latency of byTask.flat()) if (latency > MIN_PLAUSIBLE_LATENCY_SHARE * median) paced.add(latency);

  const boundedLog = (latency: number): number =>
    Math.min(MAX_LOG_DEVIATION, Math.log(Math.max(latency / median, Math.exp(-MAX_LOG_DEVIATION))));
  const groups = byTask
    .filter((latencies) => latencies.length >= 3)
    .map((latencies) => {
      const mean = sum(latencies, boundedLog) / latencies.length;
      return { mean, size: latencies.length, deviations: latencies.map((latency) => boundedLog(latency) - mean) };
    });
  // One-way analysis of variance: the variance between tasks, beyond what the variance within them explains.
  const turns = sum(groups, ({ size }) => size);
  const overall = sum(groups, ({ mean, size }) => mean * size) / turns;
  const squares = sum(groups, ({ deviations }) => sum(deviations, (deviation) => deviation ** 2));
  const between = sum(groups, ({ mean, size }) => size * (mean - overall) ** 2) / (groups.length - 1);
  const effectiveSize = (turns - sum(groups, ({ size }) => size ** 2) / turns) / (groups.length - 1);
  const lagProducts = sum(groups, ({ deviations }) =>
    deviations.reduce((total, deviation, turn) => total + deviation * (deviations[turn - 1] ?? 0), 0),
  );
  return {
    paced,
    tasks: groups.length,
    paceSigma: Math.sqrt(Math.max(0, (between - squares / (turns - groups.length)) / effectiveSize)),
    correlation: Math.max(0, lagProducts / squares || 0),
  };
}
