// A team's own faults in an exercise: those of its scenario, and those that --fault adds to the catalogue.
import { checkAgainstFleet } from "../../config/fault/definition.js";
import { indexByName, readFaultFile } from "../../config/fault/fault-key.js";
import { Problems } from "../../config/files/problems.js";
import { closest } from "../../config/files/tree.js";
import { isDeepStrictEqual } from "node:util";
import { ownFault } from "../../faults/common/own-fault.js";
import type { Fault } from "../../faults/fault.js";
import { faults } from "../../faults/index.js";
import type { Inputs } from "../../protocol/inputs.js";
import type { FaultDefinition } from "../../protocol/own-fault.js";
import { quote } from "../../text/format.js";

export interface ExerciseInputs extends Inputs {
  /** Sorted by name, so that their order does not tell which ones are planned. */
  ownFaults?: FaultDefinition[];
}

/** `load` is given the names of the files' faults, which its watchdog may diagnose. */
export function withOwnFaults(
  paths: readonly string[],
  load: (names: string[]) => Inputs,
): Required<Pick<ExerciseInputs, "ownFaults">> & Inputs {
  const problems = new Problems();
  const read = paths.map((path) => readFaultFile(path, problems));
  const files = [...problems.orThrow(indexByName(read, problems)).values()];
  const inputs = load(files.flatMap(({ fault }) => fault ?? []));
  const byName = new Map(
    inputs.scenario.faults.flatMap(({ fault, definition }) => (definition ? [[fault, definition]] : [])),
  );
  for (const { definition, map } of files) {
    if (!definition || !map) continue;
    checkAgainstFleet(definition, map, inputs.fleet, problems);
    if (!isDeepStrictEqual(byName.get(definition.name) ?? definition, definition)) {
      problems.add(
        closest(map, "name"),
        `the scenario has a different fault named ${quote(definition.name)}; rename one of them`,
      );
    }
    byName.set(definition.name, definition);
  }
  const ownFaults = [...byName.values()].sort((one, other) => (one.name < other.name ? -1 : 1));
  return problems.orThrow({ ...inputs, ownFaults });
}

export function catalogueWith(ownFaults: readonly FaultDefinition[]): Fault[] {
  return [...Object.values(faults), ...ownFaults.map(ownFault)];
}

/** The keys that name a fault of that catalogue in a scenario's entry. */
export function entryKeysOf(
  fault: string,
  ownFaults: readonly FaultDefinition[],
): { fault: string; definition?: FaultDefinition } {
  const definition = ownFaults.find(({ name }) => name === fault);
  return { fault, ...(definition && { definition }) };
}
