import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { shellWords } from "../protocol/shell.js";
import { SIMULATOR_VERSION } from "../package.js";
import { expandScenarios } from "../config/built-ins.js";
import { loadInputs } from "../config/inputs.js";
import { InputError } from "../protocol/errors.js";
import type { Inputs } from "../protocol/inputs.js";
import { quote } from "../protocol/values.js";
import { changesBetween, type Change } from "./changes.js";
import type { Margins } from "./gate/metrics.js";
import { checkSize, readSeeds, type SeedOptions } from "./limits.js";
import { placesOf } from "./places.js";

const HEALTHY = "healthy";
const ON_FAULTS = /^\s*scenario\.faults\W/i;

/** One watchdog and fleet that the scenarios are run under, as the user named them. */
export interface Side {
  watchdog?: string;
  fleet?: string;
  set: readonly string[];
}

export interface PlannedSide {
  /** Which of the study's distinct inputs these are. Sides with the same inputs share an arm, and so their runs. */
  arm: number;
  watchdog: string;
  fleet: string;
  /** From the first side's inputs to this one's. */
  changes: Change[];
  digest: string;
}

export interface PlannedScenario {
  /** The first side's. */
  inputs: Pick<Inputs, "scenario" | "fleet" | "watchdog">;
  sides: PlannedSide[];
}

/** All that a study's figures depend on. Shards and resumed studies must agree on it, wherever their files are. */
export interface Plan {
  command: "measure" | "compare" | "sweep";
  simulator: string;
  first_seed: number;
  seeds: number;
  margins?: Margins;
  /** A sweep's. It decides which point gets the fresh seeds. */
  budget?: number;
  scenarios: PlannedScenario[];
}

/** What a result is worked out from, apart from the runs. */
export interface Outline {
  plan: Plan;
  /** For each arm, the command that runs it once, less the seed. It has the paths as the user typed them. */
  commands: string[];
}

export interface Study extends Outline {
  arms: Inputs[];
}

interface Request extends SeedOptions {
  command: Plan["command"];
  scenarios: string | readonly string[];
  sides: readonly Side[];
  margins?: Margins;
}

export function planStudy(request: Request): Study {
  const { command, sides, margins } = request;
  const seeds = readSeeds(request);
  const sources = [...new Set(expandScenarios([request.scenarios].flat()))];
  if (sources.length === 0) throw new InputError(`${command} needs a scenario; name one, or core, or all`);
  const plan: Plan = { command, simulator: SIMULATOR_VERSION, ...seeds, ...(margins && { margins }), scenarios: [] };
  const study: Study = { plan, commands: [], arms: [] };
  checkSize(sources.length * sides.length * plan.seeds);
  // `healthy` goes along with other scenarios, and takes no setting that is meant for their faults.
  const faultless = sides.map((side) => ({ ...side, set: side.set.filter((setting) => !ON_FAULTS.test(setting)) }));
  for (const source of sources)
    addScenario(study, source, source === HEALTHY && sources.length > 1 ? faultless : sides);
  const hasHealthy = plan.scenarios.some(({ inputs }) => isHealthy(inputs));
  if (command !== "measure" && !hasHealthy) addScenario(study, HEALTHY, faultless);
  return study;
}

export function isHealthy({ scenario }: PlannedScenario["inputs"]): boolean {
  return scenario.name === HEALTHY && scenario.faults.length === 0;
}

function addScenario(study: Study, source: string, sides: readonly Side[]): void {
  const loaded = sides.map((side) => ({ side, inputs: loadInputs({ ...side, scenario: source, set: [...side.set] }) }));
  if (loaded.some(({ inputs }) => inputs.watchdog.kind === "external")) {
    throw new InputError(
      "A study runs in virtual time, where no external watchdog can follow; use a module or a command",
    );
  }
  const first = loaded[0]?.inputs as Inputs;
  const { scenario, fleet, watchdog } = first;
  const namesake = study.plan.scenarios.find(({ inputs }) => inputs.scenario.name === scenario.name);
  if (isDeepStrictEqual(namesake?.inputs, { scenario, fleet, watchdog })) return;
  if (namesake !== undefined) {
    throw new InputError(
      `Two different scenarios are named ${quote(scenario.name)}; change the name in one of their files`,
    );
  }
  const arms = new Map<string, number>();
  const planned = loaded.map(({ side, inputs }): PlannedSide => {
    const digest = digestOf(behaviourOf(inputs));
    const identity = JSON.stringify([digest, placesOf(inputs)]);
    if (!arms.has(identity)) {
      arms.set(identity, study.arms.push(inputs) - 1);
      study.commands.push(runCommand(source, side));
    }
    const changes = changesBetween(behaviourOf(first), behaviourOf(inputs));
    return { arm: arms.get(identity) as number, ...namesOf(inputs), changes, digest };
  });
  study.plan.scenarios.push({ inputs: { scenario, fleet, watchdog }, sides: planned });
}

function namesOf({ watchdog, fleet }: Inputs): { watchdog: string; fleet: string } {
  return { watchdog: watchdog.name, fleet: fleet.name };
}

function behaviourOf({ scenario, fleet, watchdog }: Inputs): object {
  const unnamed = { name: "", description: "" };
  return { scenario, fleet: { ...fleet, ...unnamed }, watchdog: { ...watchdog, ...unnamed } };
}

function runCommand(scenario: string, { watchdog, fleet, set }: Side): string {
  return shellWords([
    ...["fleet-chaos", "run", scenario, "--engine", "embedded"],
    ...(watchdog === undefined ? [] : ["--watchdog", watchdog]),
    ...(fleet === undefined ? [] : ["--fleet", fleet]),
    ...set.flatMap((setting) => ["--set", setting]),
  ]);
}

export function commandFor({ commands }: Outline, arm: number, seed: number): string {
  return `${commands[arm]} --seed ${seed}`;
}

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

export function seedsOf({ first_seed, seeds }: Pick<Plan, "first_seed" | "seeds">): number[] {
  return Array.from({ length: seeds }, (_, position) => first_seed + position);
}

export function sideOf(scenario: PlannedScenario, side: number): PlannedSide {
  return scenario.sides[side] as PlannedSide;
}

/** What a result calls one side. Scenarios may bring fleets of their own, so there can be several. */
export function namesOfSide({ scenarios }: Plan, side: number): { watchdog: string; fleet: string } {
  const distinct = (part: "watchdog" | "fleet"): string =>
    [...new Set(scenarios.map((scenario) => sideOf(scenario, side)[part]))].join(", ");
  return { watchdog: distinct("watchdog"), fleet: distinct("fleet") };
}
