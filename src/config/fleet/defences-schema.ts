// The keys under a fleet's `defences`, made from the defences' definitions.
import { z } from "zod";
import type { DefenceDefinition } from "../../fleet/defences/definition.js";
import { defences } from "../../fleet/defences/index.js";
import type { DefenceSpecs, FleetSpec } from "../../protocol/inputs.js";
import { misplacedKeys, shorthands, type Draft } from "../files/check-schema.js";
import type { Problems } from "../files/problems.js";
import { mostLikelyCause, closest, type Mapping, type Tree } from "../files/tree.js";

/** `true`, `false`, or a map of settings, which turns it on too. One that is not named is off. */
function schemaOf({ summary, cost, settings }: DefenceDefinition): z.ZodType {
  const schema = z.strictObject({ enabled: z.boolean().default(true), ...settings });
  shorthands.add(schema, { key: "enabled" });
  return schema.prefault({ enabled: false }).describe(`${summary} Cost: ${cost}`);
}

const shape = Object.fromEntries(defences.map((defence) => [defence.name, schemaOf(defence)]));

export const defencesSchema = z.strictObject(shape) as unknown as z.ZodType<DefenceSpecs, object>;

misplacedKeys.add(defencesSchema, { advice: { recreate: "set rollout.strategy to Recreate instead" } });

/** Reports settings of one defence that contradict each other. */
export function checkDefences(written: Draft<DefenceSpecs> | undefined, root: Mapping, problems: Problems): void {
  for (const { name, problem } of defences) {
    const found = problem?.(written?.[name] ?? {});
    if (found === undefined) continue;
    const at = (setting: string): Tree => closest(root, "defences", name, setting);
    const [first, ...others] = found.settings;
    problems.add(mostLikelyCause(at(first), ...others.map(at)), found.message);
  }
}

/** A recorded fleet lacks the defences that were added since. They are off, as they would be in a fleet file. */
export function withAllDefences(fleet: FleetSpec): FleetSpec {
  return { ...fleet, defences: { ...defencesSchema.parse({}), ...fleet.defences } };
}
