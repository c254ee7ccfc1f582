import { InputError } from "../protocol/errors.js";
import type { Inputs } from "../protocol/inputs.js";
import type { RecordedScenario } from "../protocol/recorded-scenario.js";
import { ownFaultsIn } from "./fault/own-diagnoses.js";
import { openAs } from "./file-kinds.js";
import { open } from "./files/open.js";
import { parseOverrides } from "./files/overrides.js";
import { Problems } from "./files/problems.js";
import type { InputChoices } from "./inputs.js";
import { buildRecordedScenario, type ScenarioFile } from "./scenario/recorded.js";
import { isRecordedFile } from "./scenario/recorded-schema.js";
import { buildWatchdog } from "./watchdog/watchdog.js";

/** All that a recorded scenario's run needs. Plain data, so that it can cross to a worker. */
export interface RecordedInputs extends Omit<Inputs, "scenario" | "fleet"> {
  scenario: RecordedScenario;
  files: ScenarioFile[];
}

/** False also for a scenario that cannot be opened, which `loadInputs` then reports. */
export function isRecorded(scenario: string): boolean {
  const top = open("scenario", scenario, new Problems());
  return top !== undefined && isRecordedFile(top.map);
}

/**
 * Reads and checks a recorded scenario under each of several watchdogs. They are loaded together, since an incident may
 * have a diagnosis that only one of them knows. It throws one InputError with every problem, one a line.
 */
export function loadRecordedInputs<const Sides extends readonly Omit<InputChoices, "scenario">[]>(
  source: string,
  sides: Sides,
): { [Side in keyof Sides]: RecordedInputs } {
  if (sides.some(({ fleet }) => fleet !== undefined)) {
    throw new InputError(`${source} is a recorded scenario, whose agents are real ones; leave out the fleet`);
  }
  const problems = new Problems();
  const top = openAs("scenario", source, problems);
  const labelled = top ? ownFaultsIn(top, parseOverrides(sides[0]?.set ?? [], new Problems()).scenario) : [];
  const loaded = sides.map(({ watchdog = "default", set = [], ownFaults = [] }) => {
    const overrides = parseOverrides(set, problems);
    for (const { place } of overrides.fleet) problems.addAt(place, "a recorded scenario has no fleet; leave this out");
    const file = openAs("watchdog", watchdog, problems);
    const inputs = file && buildWatchdog(file, overrides.watchdog, problems, [...ownFaults, ...labelled]);
    return { overrides: overrides.scenario, inputs };
  });
  const watchdogs = loaded.flatMap(({ inputs }) => inputs?.watchdog ?? []);
  for (const { kind } of watchdogs.filter(({ kind }) => kind !== "detectors")) {
    const needs = kind === "oracle" ? "the truth of a simulated run" : "a live run";
    problems.addAt(undefined, `${kind} needs ${needs}, and ${source} is history; use rules, a module or a command`);
  }
  const scenarios = new Map<string, ReturnType<typeof buildRecordedScenario> | undefined>();
  const built = loaded.map(({ overrides }) => {
    // Most sides have the same scenario, and listing its files may be slow.
    const key = JSON.stringify(overrides);
    if (!scenarios.has(key)) scenarios.set(key, top && buildRecordedScenario(top, { overrides, watchdogs }, problems));
    return scenarios.get(key);
  });
  const all = loaded.map(({ inputs }, side) => ({ ...problems.orThrow(built[side]), ...problems.orThrow(inputs) }));
  return all as { [Side in keyof Sides]: RecordedInputs };
}
