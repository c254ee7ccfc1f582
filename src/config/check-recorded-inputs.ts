// `replay` and a report's oracle run a record's inputs again. A value that no file could give might make that run endless.
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { check } from "./files/check-schema.js";
import type { Mapping, Tree } from "./files/tree.js";
import { checkOwnSettings } from "./fleet/fleet.js";
import { withoutOwnSettings } from "./fleet/own-settings.js";
import { fleetSchema } from "./fleet/schema.js";
import { Problems } from "./files/problems.js";
import { faultEntrySchema, scenarioSchema } from "./scenario/schema.js";
import { parseTree } from "./files/yaml.js";
import { faultOf, faults } from "../faults/index.js";
import { messageOf } from "../protocol/errors.js";
import type { FleetSpec, ScenarioFault } from "../protocol/inputs.js";
import type { RecordHeader } from "../protocol/record.js";
import { choice } from "../text/value-codecs.js";
import { readDefinition } from "./fault/definition.js";
import { encodeFleet, encodeScenario, type FileValues } from "./encode-inputs.js";

/** The first problem for which the header's scenario or fleet would be refused as a file. */
export function findInputProblem(header: RecordHeader): string | undefined {
  try {
    for (const { scenario, fleet } of [header, ...(header.forks ?? []).map(({ before }) => before)]) {
      checkKeyOrder(fleet);
      // A name that comes from a file's name may be longer than the schema allows.
      checkFleetAsFile({ ...encodeFleet(fleet), name: undefined });
      const ids = scenario.faults.map((_entry, position) => `${position}`);
      const entries = scenario.faults.map((entry) => ({ ...entry, removed: undefined }));
      const { faults: encoded, ...rest } = encodeScenario({ ...scenario, faults: entries, expect: {} }, ids);
      checkAsFile(scenarioSchema, "scenario", { ...rest, name: undefined });
      // One at a time, since all together may exceed the limits of one file.
      (encoded as FileValues[]).forEach((entry, position) => {
        checkAsFile(faultEntrySchema, `faults.${position}`, entry);
        const recorded = entries[position] as ScenarioFault;
        if (recorded.definition) return checkDefinition(entry.fault, `faults.${position}.fault`);
        checkAsFile(choice(Object.keys(faults)), `faults.${position}`, entry.fault);
        const options = faultOf(recorded)?.options;
        if (options) checkAsFile(options, `faults.${position}.with`, entry.with);
      });
    }
    return undefined;
  } catch (error) {
    return messageOf(error).split("\n", 1)[0];
  }
}

/**
 * A run draws tools and roles by position, so sorted keys would change it. Users choose the order of their tools, but a
 * tool's own keys are always recorded in the schema's order.
 */
function checkKeyOrder({ tools }: FleetSpec): void {
  const schemaOrder = Object.keys(fleetSchema.shape.tools.valueType.shape);
  for (const keys of Object.values(tools).map(Object.keys)) {
    if (isDeepStrictEqual(keys, schemaOrder) || !isDeepStrictEqual(new Set(keys), new Set(schemaOrder))) continue;
    throw new Error(
      "its keys were put in another order, as `jq -S` does, and a run depends on the order of its tools, roles and rules",
    );
  }
}

function checkAsFile(schema: z.ZodType, label: string, value: unknown): void {
  const problems = new Problems();
  problems.orThrow(check(schema, treeOf(value, label, problems), problems));
}

/** Its name is left out, since a later release may have a built-in of that name. */
function checkDefinition(keys: unknown, label: string): void {
  const problems = new Problems();
  const map = treeOf({ ...(keys as FileValues), name: undefined }, label, problems) as Mapping;
  problems.orThrow(readDefinition(map, "recorded", problems).definition);
}

function checkFleetAsFile(fleet: FileValues): void {
  const problems = new Problems();
  const root = treeOf(fleet, "fleet", problems) as Mapping;
  check(fleetSchema, withoutOwnSettings(root), problems);
  problems.orThrow(checkOwnSettings(root, problems));
}

function treeOf(value: unknown, label: string, problems: Problems): Tree {
  return problems.orThrow(parseTree(JSON.stringify(value), { kind: "flag", label, folder: "" }, [], problems));
}
