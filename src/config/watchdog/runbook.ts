// A watchdog's `runbook`.
import type { z } from "zod";
import { actions, ACTION_ARGUMENTS, type Action } from "../../protocol/control.js";
import type { RunbookStep } from "../../protocol/inputs.js";
import { quote } from "../../text/format.js";
import { check, type Draft } from "../files/check-schema.js";
import { kebab } from "../common-fields.js";
import type { Problems } from "../files/problems.js";
import { closest, find, type Mapping, type Tree } from "../files/tree.js";
import type { stepSchema } from "./schema.js";

const BETWEEN_STEPS_S = 60;

type Written = Draft<Record<string, z.output<typeof stepSchema>[]>>;

export function readRunbook(written: Written, root: Mapping, problems: Problems): Record<string, RunbookStep[]> {
  const runbook = Object.entries(written).map(([diagnosis, steps = []]) => {
    const read = steps.flatMap((step, index): RunbookStep[] => {
      if (step?.action === undefined) return [];
      const args = argumentsOf(step.action, closest(root, "runbook", diagnosis, index), problems);
      return [{ after: step.after ?? (index === 0 ? 0 : BETWEEN_STEPS_S), action: step.action, args }];
    });
    return [kebab(diagnosis), read] as const;
  });
  return Object.fromEntries(runbook);
}

/** Checked as a control message's are, and kept as they travel in one. */
function argumentsOf(action: Action, step: Tree, problems: Problems): RunbookStep["args"] {
  const schemas: Record<string, z.ZodType> = actions[action].args;
  const args: RunbookStep["args"] = {};
  for (const name of ACTION_ARGUMENTS) {
    const [given, again] = [find(step, name), find(step, "args", name)].filter((tree) => tree !== undefined);
    const schema = schemas[name];
    if (!given) continue;
    if (again) problems.addAtKey(again, `${name} is also given beside action; keep one of them`);
    if (!schema) {
      const takes = Object.keys(schemas).join(", ") || "none";
      problems.addAtKey(given, `${action} has no argument ${quote(name)}; it takes ${takes}`);
      continue;
    }
    const value = check(schema, given, problems);
    // The only numbers are durations, which travel as text.
    args[name] = typeof value === "number" && given.kind === "scalar" ? given.text.trim() : value;
  }
  return args;
}
