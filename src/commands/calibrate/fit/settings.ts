import type { FleetSpec, LogNormal } from "../../../protocol/inputs.js";
import { contextSettings } from "./context-settings.js";
import type { Histogram } from "./histogram.js";
import type { Sample } from "./sample.js";
import { type Setting, setting, steered, type Unit } from "./setting.js";
import { fitSpread } from "./log-normal.js";
import { toolSettings } from "./tool-settings.js";
import { latenciesOf, tokensPerSecond } from "./turn-time.js";

const LEAST = { values: 30, turnsForALine: 100, tasks: 10, turnsForPlanning: 3000 };
const LONG_TURN_S = 120;
/** The share of the standard fleet's planning turns that are long: a first guess, which steering corrects. */
const LONG_SHARE_OF_PLANNING = 0.4;

/** A turn with more output may be a planning turn, whose time follows another law. */
const MOST_ORDINARY_TOKENS = 2000;

type SpreadSetting = (path: string[], unit: Unit, values: Histogram, others?: LogNormal["tail"]) => Setting;

export interface Basis {
  /** The fleet whose values stand where the sample has too little. */
  fleet: FleetSpec;
  contextWindow?: number;
  /** When the sample is simulated: the real one, and its settings, which these must be comparable to. */
  real?: { sample: Sample; settings: Setting[] };
}

/** Every value that steps can tell, in the order of a fleet file. */
export function settingsOf(sample: Sample, basis: Basis): Setting[] {
  const { model, look_alikes } = basis.fleet;
  const realOne = (path: string[]): Setting | undefined =>
    basis.real?.settings.find((real) => real.path.join() === path.join());
  const spread: SpreadSetting = (path, unit, values, others) =>
    steered(
      setting(path, unit, values.count, LEAST.values, () =>
        fitSpread(values, realOne(path)?.target as LogNormal, others),
      ),
    );
  const share = (path: string[], samples: number, needs: number, value: number): Setting =>
    steered(
      setting(path, "share", samples, needs, () => Math.max(0, value)),
      0.9,
    );
  const { turns, calls, failsAgain, turnTimes } = sample;
  const longShare = turnTimes.countOver(LONG_TURN_S) / turnTimes.count;
  const planning = share(
    ["look_alikes", "planning", "chance"],
    turnTimes.count,
    LEAST.turnsForPlanning,
    longShare / LONG_SHARE_OF_PLANNING,
  );
  const plans = {
    share: ((realOne(planning.path) ?? planning).value as number | undefined) ?? look_alikes.planning.chance,
    median: look_alikes.planning.time.median * model.thinking_tokens_per_second,
    sigma: look_alikes.planning.time.sigma,
  };
  return [
    ...timeSettings(sample, basis.fleet, spread),
    spread(["model", "output_tokens"], "tokens", sample.outputTokens, plans),
    // Every turn of the fleet makes a call, so real turns that make none count against those that make several.
    share(["model", "parallel_calls"], calls > 0 ? turns : 0, LEAST.values, 1 - turns / calls),
    share(["model", "fails_again"], failsAgain.count, LEAST.values, failsAgain.hits / failsAgain.count),
    spread(["context", "growth"], "tokens", sample.growths),
    ...contextSettings(sample, basis.fleet, basis.contextWindow),
    ...toolSettings(sample, basis.real?.sample ?? sample, basis.fleet),
    planning,
  ];
}

function timeSettings(sample: Sample, { model }: FleetSpec, spread: SpreadSetting): Setting[] {
  const counted = sample.tasks.flat().filter(({ tokens }) => tokens >= 0);
  const speed = setting(["model", "tokens_per_second"], "number", counted.length, LEAST.turnsForALine, () =>
    tokensPerSecond(counted),
  );
  // A log without tokens still gives turn times, of which the fleet's usual output takes its part.
  const tasks = sample.tasks.map((turns) =>
    turns
      .map((turn) => (turn.tokens >= 0 ? turn : { ...turn, tokens: model.output_tokens.median }))
      .filter(({ tokens }) => tokens <= MOST_ORDINARY_TOKENS),
  );
  const latencies = latenciesOf(tasks, (speed.value as number | undefined) ?? model.tokens_per_second);
  const pace = setting(["model", "pace_sigma"], "number", latencies.tasks, LEAST.tasks, () => latencies.paceSigma);
  const correlation = setting(
    ["model", "latency_correlation"],
    "number",
    latencies.paced.count,
    LEAST.turnsForALine,
    () => latencies.correlation,
  );
  const latency = spread(["model", "latency"], "seconds", latencies.paced);
  latency.value &&= withoutPace(latency.value as LogNormal, (pace.value as number | undefined) ?? model.pace_sigma);
  return [latency, steered(correlation, 0.9), steered(pace, 2), steered(speed, 100_000)];
}

/** Takes the variance between tasks out of a spread, since the fleet adds it again as each task's pace. */
function withoutPace(paced: LogNormal, paceSigma: number): LogNormal {
  const own = (sigma: number): number => Math.sqrt(Math.max(sigma ** 2 - paceSigma ** 2, sigma ** 2 / 9));
  return { ...paced, sigma: own(paced.sigma), tail: paced.tail && { ...paced.tail, sigma: own(paced.tail.sigma) } };
}
