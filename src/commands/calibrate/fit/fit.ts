// Simulated agents do more than their fleet file says: checks, commits, planning turns and bursts of reading. So the
// settings are first estimated from the real steps, and then adjusted in rounds until simulated steps give the same
// estimates.
import type { FleetSpec, Inputs } from "../../../protocol/inputs.js";
import { runOnce } from "../../../run/run.js";
import type { HistoryItem } from "../../../telemetry/sources/history-entry.js";
import { AgentLog } from "../../../telemetry/sources/step-log/agent-log.js";
import { StepSample } from "./sample.js";
import type { Setting } from "./setting.js";
import { estimateSettings } from "./settings.js";
import { adjustSetting } from "./adjust-setting.js";
import { roundSetting } from "./round-setting.js";

export const ADJUSTMENT_ROUNDS = 3;
const FLEET_HOURS = { min: 12, max: 100 };

export interface FitOptions {
  contextWindow?: number;
  signal?: AbortSignal;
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
  { contextWindow, signal, onRound }: FitOptions = {},
): Promise<Fit> {
  const { fleet } = healthy;
  const initial = estimateSettings(real, { fleet, contextWindow });
  // Simulate more time than the real steps cover, so that the adjustment adds little noise of its own.
  const hours = Math.min(FLEET_HOURS.max, Math.max(FLEET_HOURS.min, (2 * real.active_s) / 3600 / fleet.agents.length));
  const scenario = { ...healthy.scenario, duration: Math.round(hours) * 3600 };
  let settings = initial.map(roundSetting);
  for (let round = 1; ; round++) {
    // The last round only measures, on a seed that the adjustment has not used.
    const seed = round > ADJUSTMENT_ROUNDS ? 2 : 1;
    const simulated = await simulate({ ...healthy, scenario, fleet: applySettings(fleet, settings) }, seed, signal);
    onRound?.(round);
    if (round > ADJUSTMENT_ROUNDS) return { settings, simulated };
    const refitted = estimateSettings(simulated, { fleet, contextWindow, real: { sample: real, settings: initial } });
    const simulatedTargets = new Map(refitted.map(({ path, target }) => [path.join(), target]));
    settings = settings.map((setting, position) =>
      roundSetting(adjustSetting(setting, initial[position] as Setting, simulatedTargets.get(setting.path.join()))),
    );
  }
}

/** Runs the fleet, and reads its steps with the same code as a real step log. */
export async function simulate(inputs: Inputs, seed: number, signal?: AbortSignal): Promise<StepSample> {
  const sample = new StepSample(inputs.fleet.tools);
  const items: HistoryItem[] = [];
  const logs = new Map(inputs.fleet.agents.map(({ name }) => [name, new AgentLog("", name, items)]));
  const onTick = (): void => sample.add(items.splice(0));
  await runOnce(inputs, seed, {
    signal,
    observers: [
      { onEvent: (event) => event.type === "step" && logs.get(event.agent)?.add({ ...event }, "", 0), onTick },
    ],
  });
  for (const log of logs.values()) log.end();
  onTick();
  return sample;
}

function applySettings(defaults: FleetSpec, settings: readonly Setting[]): FleetSpec {
  const fleet = structuredClone(defaults);
  for (const { path, fallback, value = fallback } of settings) {
    if (value === undefined) continue;
    let parent = fleet as unknown as Record<string, unknown>;
    for (const key of path.slice(0, -1)) {
      if (!Object.hasOwn(parent, key)) parent[key] = {};
      parent = parent[key] as typeof parent;
    }
    parent[path.at(-1) ?? ""] = value;
  }
  return fleet;
}
