// The fleet adds habits of its own to what its file says: checks, commits, planning turns, spells of reading. So the
// file is first read off the real steps, and then steered until the same reading of simulated steps agrees.
import type { FleetSpec, Inputs } from "../../../protocol/inputs.js";
import { runOnce } from "../../../run/run.js";
import type { Item } from "../../../telemetry/sources/history-entry.js";
import { StepLog } from "../../../telemetry/sources/step-log.js";
import { Sample } from "./sample.js";
import type { Setting } from "./setting.js";
import { settingsOf } from "./settings.js";
import { steer } from "./adjust-setting.js";
import { tidy } from "./round-setting.js";

export const STEERING_ROUNDS = 3;
const FLEET_HOURS = { least: 12, most: 100 };

export interface FitOptions {
  contextWindow?: number;
  signal?: AbortSignal;
  onRound?: (done: number) => void;
}

export interface Fit {
  settings: Setting[];
  /** The fitted fleet's steps, on a seed that the fit did not meet. */
  simulated: Sample;
}

/** `healthy` holds the fleet to start from, with no fault and no watchdog. */
export async function fitFleet(
  real: Sample,
  healthy: Inputs,
  { contextWindow, signal, onRound }: FitOptions = {},
): Promise<Fit> {
  const { fleet } = healthy;
  const first = settingsOf(real, { fleet, contextWindow });
  // More simulated time than real, so that steering adds little noise of its own.
  const hours = Math.min(
    FLEET_HOURS.most,
    Math.max(FLEET_HOURS.least, (2 * real.active_s) / 3600 / fleet.agents.length),
  );
  const scenario = { ...healthy.scenario, duration: Math.round(hours) * 3600 };
  let settings = first.map(tidy);
  for (let round = 1; ; round++) {
    // The last round only measures, on a seed that steering has not met.
    const seed = round > STEERING_ROUNDS ? 2 : 1;
    const simulated = await simulate({ ...healthy, scenario, fleet: fleetWith(fleet, settings) }, seed, signal);
    onRound?.(round);
    if (round > STEERING_ROUNDS) return { settings, simulated };
    const again = settingsOf(simulated, { fleet, contextWindow, real: { sample: real, settings: first } });
    const reached = new Map(again.map(({ path, target }) => [path.join(), target]));
    settings = settings.map((each, position) =>
      tidy(steer(each, first[position] as Setting, reached.get(each.path.join()))),
    );
  }
}

/** A run's steps, read as any step log is. */
export async function simulate(inputs: Inputs, seed: number, signal?: AbortSignal): Promise<Sample> {
  const sample = new Sample(inputs.fleet.tools);
  const items: Item[] = [];
  const log = new StepLog("", items);
  const onTick = (): void => sample.add(items.splice(0));
  await runOnce(inputs, seed, {
    signal,
    observers: [{ onEvent: (event) => event.type === "step" && log.read(event, 0), onTick }],
  });
  log.end();
  onTick();
  return sample;
}

function fleetWith(usual: FleetSpec, settings: readonly Setting[]): FleetSpec {
  const fleet = structuredClone(usual);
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
