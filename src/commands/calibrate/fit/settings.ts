import type { FleetSpec, LogNormal } from "../../../protocol/inputs.js";
import type { Autocorrelation } from "./autocorrelation.js";
import { lookAlikeSettings } from "./look-alike-settings.js";
import { contextSettings } from "./context-settings.js";
import type { Histogram } from "./histogram.js";
import type { StepSample } from "./sample.js";
import { type Setting, createSetting, withTarget, type SettingUnit } from "./setting.js";
import { fitSpread } from "./log-normal.js";
import { toolSettings } from "./tool-settings.js";
import { estimateLatencies, estimateSpeedSigma, estimateTokensPerSecond } from "./turn-time.js";

const MIN_SAMPLES = { values: 30, turnsForRegression: 100, tasks: 10, turnsForPlanning: 500, pairs: 1000 };
const LONG_TURN_S = 120;
/**
 * The share of the standard fleet's planning turns that are long. It is a first guess, which the adjustment corrects.
 */
const LONG_SHARE_OF_PLANNING = 0.4;

/** A turn with more output may be a planning turn, whose time has a different distribution. */
const MAX_ORDINARY_TOKENS = 2000;
/** The time of a turn with this much output is mostly spent on writing it. */
const MIN_TOKENS_FOR_SPEED = 800;

type SpreadSetting = (
  path: string[],
  unit: SettingUnit,
  values: Histogram,
  knownComponent?: LogNormal["tail"],
) => Setting;

export interface FitContext {
  /** The fleet whose values are used where the sample is too small. */
  fleet: FleetSpec;
  contextWindow?: number;
  /** Set when the sample is simulated: the real sample and its settings, to which the new ones must be comparable. */
  real?: { sample: StepSample; settings: Setting[] };
}

/** Estimates every setting that steps can reveal, in the order of a fleet file. */
export function estimateSettings(sample: StepSample, context: FitContext): Setting[] {
  const { model, look_alikes } = context.fleet;
  const findRealSetting = (path: string[]): Setting | undefined =>
    context.real?.settings.find((real) => real.path.join() === path.join());
  const spread: SpreadSetting = (path, unit, values, knownComponent) =>
    withTarget(
      createSetting(path, unit, values.count, MIN_SAMPLES.values, () =>
        fitSpread(values, findRealSetting(path)?.target as LogNormal, knownComponent),
      ),
    );
  const share = (path: string[], samples: number, needs: number, value: number): Setting =>
    withTarget(
      createSetting(path, "share", samples, needs, () => Math.max(0, value)),
      0.9,
    );
  const correlation = (path: string[], { pairs, value }: Autocorrelation): Setting =>
    withTarget(
      createSetting(path, "number", pairs, MIN_SAMPLES.pairs, () => value),
      0.9,
    );
  const { turns, calls, failsAgain, parallelSubagents, turnTimes } = sample;
  const longShare = (turnTimes.countOver(LONG_TURN_S) + 0.5) / turnTimes.count;
  const planning = share(
    ["look_alikes", "planning", "chance"],
    turnTimes.count,
    MIN_SAMPLES.turnsForPlanning,
    longShare / LONG_SHARE_OF_PLANNING,
  );
  const planningOutput = {
    share: ((findRealSetting(planning.path) ?? planning).value as number | undefined) ?? look_alikes.planning.chance,
    median: look_alikes.planning.time.median * model.thinking_tokens_per_second,
    sigma: look_alikes.planning.time.sigma,
  };
  return [
    ...timeSettings(sample, context.fleet, spread),
    spread(["model", "output_tokens"], "tokens", sample.outputTokens, planningOutput),
    correlation(["model", "output_correlation"], sample.outputCorrelation),
    // Every simulated turn makes a call, so real turns with no call offset those with several.
    {
      ...share(["model", "parallel_calls"], calls > 0 ? turns : 0, MIN_SAMPLES.values, sample.lookAlikes.parallelCalls),
      target: calls / turns,
      scale: turns / calls,
    },
    share(["model", "parallel_subagents"], parallelSubagents.count, MIN_SAMPLES.tasks, parallelSubagents.share),
    share(["model", "fails_again"], failsAgain.count, MIN_SAMPLES.values, failsAgain.hits / failsAgain.count),
    spread(["context", "growth"], "tokens", sample.growths),
    correlation(["context", "growth_correlation"], sample.growthCorrelation),
    ...contextSettings(sample, context.fleet, context.contextWindow),
    ...toolSettings(sample, context.real?.sample ?? sample, context.fleet),
    planning,
    ...lookAlikeSettings(sample.lookAlikes, context.fleet),
  ];
}

function timeSettings(sample: StepSample, { model }: FleetSpec, spread: SpreadSetting): Setting[] {
  const withTokens = sample.tasks.flat().filter(({ tokens }) => tokens >= 0);
  const speed = createSetting(
    ["model", "tokens_per_second"],
    "number",
    withTokens.length,
    MIN_SAMPLES.turnsForRegression,
    () => estimateTokensPerSecond(withTokens),
  );
  // A log without token counts still gives turn times. Its turns are assumed to have the fleet's median output.
  const tasks = sample.tasks.map((turns) =>
    turns
      .map((turn) => (turn.tokens >= 0 ? turn : { ...turn, tokens: model.output_tokens.median }))
      .filter(({ tokens }) => tokens <= MAX_ORDINARY_TOKENS),
  );
  const latencies = estimateLatencies(tasks, (speed.value as number | undefined) ?? model.tokens_per_second);
  const pace = createSetting(
    ["model", "pace_sigma"],
    "number",
    latencies.tasks,
    MIN_SAMPLES.tasks,
    () => latencies.paceSigma,
  );
  const correlation = createSetting(
    ["model", "latency_correlation"],
    "number",
    latencies.paced.count,
    MIN_SAMPLES.turnsForRegression,
    () => latencies.correlation,
  );
  const latency = spread(["model", "latency"], "seconds", latencies.paced);
  latency.value &&= withoutPace(latency.value as LogNormal, (pace.value as number | undefined) ?? model.pace_sigma);
  const long = withTokens.filter(({ tokens }) => tokens >= MIN_TOKENS_FOR_SPEED);
  const speedSigma = createSetting(["model", "speed_sigma"], "number", long.length, MIN_SAMPLES.values, () =>
    estimateSpeedSigma(long),
  );
  return [latency, withTarget(correlation, 0.9), withTarget(pace, 2), withTarget(speed, 100_000), speedSigma];
}

/** Removes the variance between tasks from a distribution, since the fleet adds it back as each task's pace. */
function withoutPace(paced: LogNormal, paceSigma: number): LogNormal {
  const withinTask = (sigma: number): number => Math.sqrt(Math.max(sigma ** 2 - paceSigma ** 2, sigma ** 2 / 9));
  return {
    ...paced,
    sigma: withinTask(paced.sigma),
    tail: paced.tail && { ...paced.tail, sigma: withinTask(paced.tail.sigma) },
  };
}
