// A record's header is run again by `replay`, and by a report's oracle. A value that no file could give might never end.
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { check } from "./files/check-schema.js";
import { fleetSchema } from "./fleet/schema.js";
import { Problems } from "./files/problems.js";
import { entrySchema, scenarioSchema } from "./scenario/schema.js";
import { parseTree } from "./files/yaml.js";
import { faults } from "../faults/index.js";
import { messageOf } from "../protocol/errors.js";
import type { FleetSpec, Range } from "../protocol/inputs.js";
import type { RecordHeader } from "../protocol/record.js";
import { isMap } from "./diff.js";
import { writtenFleet, writtenScenario, type Written } from "./to-file-form.js";

/** The first thing in its scenario or fleet that a file would be refused for. */
export function damageIn(header: RecordHeader): string | undefined {
  try {
    for (const { scenario, fleet } of [header, ...(header.forks ?? []).map(({ before }) => before)]) {
      checkOrder(fleet);
      // A name may be that of a file, which can be longer than a written one.
      checkAgainst(fleetSchema, "fleet", { ...writtenFleet(fleet), name: undefined }, fleet);
      const ids = scenario.faults.map((_entry, position) => `${position}`);
      const entries = scenario.faults.map((entry) => ({ ...entry, at: inWholeSeconds(entry.at), removed: undefined }));
      const { faults: written, ...rest } = writtenScenario({ ...scenario, faults: entries, expect: {} }, ids);
      checkAgainst(scenarioSchema, "scenario", { ...rest, name: undefined }, scenario);
      // One at a time, since all together may be more than one file can hold.
      scenario.faults.forEach((entry, position) => {
        const own = (written as Written[])[position] ?? {};
        checkAgainst(entrySchema, `faults.${position}`, own, entry);
        const options = faults[entry.fault]?.options;
        if (options) checkAgainst(options, `faults.${position}.with`, own.with, entry.with);
      });
    }
    return undefined;
  } catch (error) {
    return messageOf(error).split("\n", 1)[0];
  }
}

/** A run draws its tools and roles by position. Users choose their order, so only a tool's own keys show a re-sorting. */
function checkOrder({ tools }: FleetSpec): void {
  const written = Object.keys(fleetSchema.shape.tools.valueType.shape);
  for (const keys of Object.values(tools).map(Object.keys)) {
    if (isDeepStrictEqual(keys, written) || !isDeepStrictEqual(new Set(keys), new Set(written))) continue;
    throw new Error(
      "its keys were put in another order, as `jq -S` does, and a run depends on the order of its tools, roles and rules",
    );
  }
}

/** A surprise works its times out, to more digits than a file can hold. */
function inWholeSeconds(at: Range | undefined): Range | undefined {
  return at && { min: Math.floor(at.min), max: Math.floor(at.max) };
}

function checkAgainst(schema: z.ZodType, label: string, written: unknown, stored: unknown): void {
  const problems = new Problems();
  const tree = problems.settle(parseTree(JSON.stringify(written), { kind: "flag", label, folder: "" }, [], problems));
  checkNumbers(problems.settle(check(schema, tree, problems)), stored, label);
}

/** A file may write a number as text, and a record may not. */
function checkNumbers(read: unknown, stored: unknown, path: string): void {
  if (typeof read === "number" && (typeof stored === "string" || stored === null)) {
    throw new Error(`${path}: must be a number`);
  }
  if (!isMap(read) || !isMap(stored)) return;
  for (const [key, value] of Object.entries(read)) checkNumbers(value, stored[key], `${path}.${key}`);
}
