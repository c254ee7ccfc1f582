// Turns a request for a study into its plan: which inputs to run on which seeds.
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { formatShellCommand } from "../text/shell.js";
import { SIMULATOR_VERSION } from "../package.js";
import { expandScenarios } from "../config/built-ins.js";
import { loadInputs } from "../config/inputs.js";
import { readTags, scenariosTagged } from "../config/scenario/tags.js";
import { InputError } from "../protocol/errors.js";
import type { FleetSpec, Inputs } from "../protocol/inputs.js";
import { quote } from "../text/format.js";
import { changesBetween, type Change } from "../config/diff.js";
import type { Margins } from "./metrics.js";
import { checkRunCount, readSeeds, type SeedOptions } from "./limits.js";
import { detectorPathsOf } from "./detector-paths.js";

const HEALTHY = "healthy";
const FAULT_SETTING = /^\s*scenario\.faults\W/i;

/** One configuration to run the scenarios under, such as the baseline or the candidate, as the user named it. */
export interface Side {
  watchdog?: string;
  fleet?: string;
  set: readonly string[];
  /** Changes the fleet once it is loaded. Sides that differ only in this read their files once. */
  modifyFleet?: (fleet: FleetSpec) => FleetSpec;
}

export interface PlannedSide {
  /**
   * An arm is one distinct set of inputs, and this is its index. Sides with the same inputs share an arm and its runs.
   */
  arm: number;
  watchdog: string;
  fleet: string;
  /** How this side's inputs differ from the first side's. */
  changes: Change[];
  digest: string;
}

export interface PlannedScenario {
  /** The inputs of the first side. */
  inputs: Pick<Inputs, "scenario" | "fleet" | "watchdog">;
  sides: PlannedSide[];
}

/**
 * Everything that a study's figures depend on. Shards and resumed studies must agree on it, wherever their files are.
 */
export interface StudyPlan {
  command: "measure" | "compare" | "sweep" | "ablation";
  simulator: string;
  first_seed: number;
  seeds: number;
  margins?: Margins;
  /** Sweeps only: the false alarm budget, which decides which point is confirmed on fresh seeds. */
  budget?: number;
  /** Ablations only: the defences, in the order of their sides. */
  defences?: { removed: string[]; added?: string[] };
  scenarios: PlannedScenario[];
}

/** What is needed, besides the runs, to compute a study's result. */
export interface StudyDefinition {
  plan: StudyPlan;
  /** For each arm, the command that runs it once, without `--seed`. It has the paths as the user typed them. */
  commands: string[];
}

export interface Study extends StudyDefinition {
  arms: Inputs[];
}

interface StudyRequest extends SeedOptions {
  command: StudyPlan["command"];
  scenarios: string | readonly string[];
  tags?: readonly string[];
  sides: readonly Side[];
  margins?: Margins;
}

export function planStudy(request: StudyRequest): Study {
  const { command, sides, margins } = request;
  const seeds = readSeeds(request);
  const [named, tags] = [expandScenarios([request.scenarios].flat()), readTags(request.tags)];
  const sources = tags.length > 0 ? scenariosTagged(named, tags) : named;
  if (sources.length === 0) throw new InputError("A study needs a scenario; name one, or core, or all, or give --tag");
  const plan: StudyPlan = {
    command,
    simulator: SIMULATOR_VERSION,
    ...seeds,
    ...(margins && { margins }),
    scenarios: [],
  };
  const study: Study = { plan, commands: [], arms: [] };
  checkRunCount(sources.length * sides.length * plan.seeds);
  // When `healthy` runs beside other scenarios, it ignores the settings that are meant for their faults.
  const healthySides = sides.map((side) => ({
    ...side,
    set: side.set.filter((setting) => !FAULT_SETTING.test(setting)),
  }));
  for (const source of sources)
    addScenario(study, source, source === HEALTHY && sources.length > 1 ? healthySides : sides);
  const hasHealthy = plan.scenarios.some(({ inputs }) => isHealthy(inputs));
  if (command !== "measure" && !hasHealthy) addScenario(study, HEALTHY, healthySides);
  return study;
}

export function isHealthy({ scenario }: PlannedScenario["inputs"]): boolean {
  return scenario.name === HEALTHY && scenario.faults.length === 0;
}

function addScenario(study: Study, source: string, sides: readonly Side[]): void {
  const loaded = loadSides(source, sides);
  if (loaded.some(({ inputs }) => inputs.watchdog.kind === "external")) {
    throw new InputError(
      "A study runs in virtual time, where no external watchdog can follow; use a module or a command",
    );
  }
  const first = loaded[0]?.inputs as Inputs;
  const { scenario, fleet, watchdog } = first;
  const sameName = study.plan.scenarios.find(({ inputs }) => inputs.scenario.name === scenario.name);
  if (isDeepStrictEqual(sameName?.inputs, { scenario, fleet, watchdog })) return;
  if (sameName !== undefined) {
    throw new InputError(
      `Two different scenarios are named ${quote(scenario.name)}; change the name in one of their files`,
    );
  }
  const arms = new Map<string, number>();
  const planned = loaded.map(({ side, inputs }): PlannedSide => {
    const digest = digestOf(behaviourOf(inputs));
    const identity = JSON.stringify([digest, detectorPathsOf(inputs)]);
    if (!arms.has(identity)) {
      arms.set(identity, study.arms.push(inputs) - 1);
      study.commands.push(formatRunCommand(source, side));
    }
    const changes = changesBetween(behaviourOf(first), behaviourOf(inputs));
    return { arm: arms.get(identity) as number, ...namesOf(inputs), changes, digest };
  });
  study.plan.scenarios.push({ inputs: { scenario, fleet, watchdog }, sides: planned });
}

/** A side with `modifyFleet` is returned with the equivalent `--set` values, for the command that runs it again. */
function loadSides(scenario: string, sides: readonly Side[]): { side: Side; inputs: Inputs }[] {
  const cache = new Map<string, Inputs>();
  return sides.map(({ modifyFleet, ...side }) => {
    const key = JSON.stringify(side);
    const inputs = cache.get(key) ?? loadInputs({ ...side, scenario, set: [...side.set] });
    cache.set(key, inputs);
    if (modifyFleet === undefined) return { side, inputs };
    const fleet = modifyFleet(inputs.fleet);
    const settings = changesBetween(inputs.fleet, fleet, ["fleet"]).map(
      ({ path, to }) => `${path}=${typeof to === "string" ? to : JSON.stringify(to)}`,
    );
    return { side: { ...side, set: [...side.set, ...settings] }, inputs: { ...inputs, fleet } };
  });
}

function namesOf({ watchdog, fleet }: Inputs): { watchdog: string; fleet: string } {
  return { watchdog: watchdog.name, fleet: fleet.name };
}

function behaviourOf({ scenario, fleet, watchdog }: Inputs): object {
  const unnamed = { name: "", description: "" };
  return { scenario, fleet: { ...fleet, ...unnamed }, watchdog: { ...watchdog, ...unnamed } };
}

function formatRunCommand(scenario: string, { watchdog, fleet, set }: Side): string {
  return formatShellCommand([
    ...["fleet-chaos", "run", scenario, "--engine", "embedded"],
    ...(watchdog === undefined ? [] : ["--watchdog", watchdog]),
    ...(fleet === undefined ? [] : ["--fleet", fleet]),
    ...set.flatMap((setting) => ["--set", setting]),
  ]);
}

export function commandFor({ commands }: StudyDefinition, arm: number, seed: number): string {
  return `${commands[arm]} --seed ${seed}`;
}

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

export function seedsOf({ first_seed, seeds }: Pick<StudyPlan, "first_seed" | "seeds">): number[] {
  return Array.from({ length: seeds }, (_, position) => first_seed + position);
}

export function sideOf(scenario: PlannedScenario, side: number): PlannedSide {
  return scenario.sides[side] as PlannedSide;
}

/** The names that a result shows for one side. Scenarios may have their own fleets, so several names may be joined. */
export function namesOfSide({ scenarios }: StudyPlan, side: number): { watchdog: string; fleet: string } {
  const distinct = (part: "watchdog" | "fleet"): string =>
    [...new Set(scenarios.map((scenario) => sideOf(scenario, side)[part]))].join(", ");
  return { watchdog: distinct("watchdog"), fleet: distinct("fleet") };
}
