// Simulated agents do more than their fleet file says: checks, commits, planning turns and bursts of reading. So the
// settings are first estimated from the real steps, and then adjusted in rounds until simulated steps give the same
// estimates.
import type { FleetSpec, Inputs, LogNormal } from "../../../protocol/inputs.js";
import { type Correction, correctionsFor, correctSpeed, correctSpread } from "./match-percentiles.js";
import type { Ladder } from "../ladder.js";
import type { StepSample } from "./sample.js";
import { simulate } from "./simulate.js";
import type { Setting } from "./setting.js";
import { estimateSettings } from "./settings.js";
import { adjustSetting } from "./adjust-setting.js";
import { roundSetting } from "./round-setting.js";

export const MAX_ROUNDS = 8;
/** After this many rounds, the spreads are steered by their percentiles. */
const LIKELIHOOD_ROUNDS = 3;
const AGENT_HOURS = { factor: 40, min: 20, max: 350 };
/** The early rounds take large steps, so they need less precision. */
const EARLY_ROUND_SHARE = 0.3;

export interface FitOptions {
  contextWindow?: number;
  signal?: AbortSignal;
  /** Counts the fitted fleet's episodes. */
  ladder?: Ladder;
  /** The most time that a round simulates. Less is quicker, and less exact. */
  maxAgentHours?: number;
  onRound?: (done: number) => void;
}

export interface Fit {
  settings: Setting[];
  /** The fitted fleet's steps, on a seed that was not used for fitting. */
  simulated: StepSample;
}

/** `healthy` holds the fleet to start from, with no fault and no watchdog. */
export async function fitFleet(
  real: StepSample,
  healthy: Inputs,
  { contextWindow, signal, ladder, maxAgentHours = AGENT_HOURS.max, onRound }: FitOptions = {},
): Promise<Fit> {
  const { fleet } = healthy;
  const initial = estimateSettings(real, { fleet, contextWindow });
  // Simulate more time than the real steps cover, so that the adjustment adds little noise of its own.
  const agentHours = Math.min(maxAgentHours, Math.max(AGENT_HOURS.min, (AGENT_HOURS.factor * real.active_s) / 3600));
  let settings = initial.map(roundSetting);
  const inputs = (share = 1): Inputs => ({
    ...healthy,
    scenario: { ...healthy.scenario, duration: Math.ceil((3600 * share * agentHours) / fleet.agents.length) },
    fleet: applySettings(fleet, settings),
  });
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const simulated = await simulate(inputs(round < LIKELIHOOD_ROUNDS ? EARLY_ROUND_SHARE : 1), 1, { signal });
    onRound?.(round);
    const corrections = round > LIKELIHOOD_ROUNDS ? spreadCorrections(real, simulated, inputs().fleet) : undefined;
    if (corrections && Object.values(corrections).flat().length === 0) break;
    const refitted = estimateSettings(simulated, { fleet, contextWindow, real: { sample: real, settings: initial } });
    const simulatedTargets = new Map(refitted.map(({ path, target }) => [path.join(), target]));
    settings = settings.map((setting, position) => {
      const { path, value } = setting;
      if (corrections && typeof value === "number" && path.at(-1) === "tokens_per_second")
        return roundSetting({ ...setting, value: correctSpeed(value, real.turnTimes, simulated.turnTimes) });
      const correction = corrections?.[path[0] === "tools" ? `tools.${path[2]}` : path.join(".")];
      if (correction === undefined || value === undefined)
        return roundSetting(adjustSetting(setting, initial[position] as Setting, simulatedTargets.get(path.join())));
      if (correction.length === 0) return setting;
      return roundSetting({ ...setting, value: correctSpread(value as LogNormal, correction) });
    });
  }
  // The fleet is judged on a seed that the adjustment has not used.
  return { settings, simulated: await simulate(inputs(), 2, { signal, ladder }) };
}

/** By setting. The pace blurs a turn's time, so it gets none, which holds it still meanwhile. */
function spreadCorrections(
  real: StepSample,
  simulated: StepSample,
  { model }: FleetSpec,
): Record<string, Correction[]> {
  const writing_s = simulated.outputTokens.quantile(0.5) / model.tokens_per_second;
  return {
    "model.latency": correctionsFor(real.turnTimes, simulated.turnTimes, writing_s),
    "model.pace_sigma": [],
    "model.output_tokens": correctionsFor(real.outputTokens, simulated.outputTokens),
    "context.growth": correctionsFor(real.growths, simulated.growths),
    // Slow calls are left to the tools that have them already.
    "tools.time": correctionsFor(real.callTimes, simulated.callTimes).map((one) => ({ ...one, lacking: 0 })),
  };
}

function applySettings(defaults: FleetSpec, settings: readonly Setting[]): FleetSpec {
  const fleet = structuredClone(defaults);
  for (const { path, fallback, value = fallback } of settings) {
    if (value === undefined) continue;
    let parent = fleet as unknown as Record<string, unknown>;
    for (const key of path.slice(0, -1)) {
      if (!Object.hasOwn(parent, key)) parent[key] = parent === fleet.tools ? { again: 0, errors: {} } : {};
      parent = parent[key] as typeof parent;
    }
    parent[path.at(-1) ?? ""] = value;
  }
  return fleet;
}
