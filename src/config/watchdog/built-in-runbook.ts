// The runbook under every watchdog, put together from the faults' definitions.
import type { DefaultStep } from "../../faults/fault.js";
import { faults } from "../../faults/index.js";
import { builtInFile } from "../files/open.js";
import { Problems } from "../files/problems.js";
import { without, type Mapping } from "../files/tree.js";
import { parseTree } from "../files/yaml.js";

/** `make docs` writes a copy here, for users to read or extend. Nothing in the product reads it. */
export const RUNBOOK_FILE = builtInFile("watchdog", "base/runbook");

const HEADING =
  "# Lies under every watchdog. A step's `after` counts from the step before, and it is taken only if the alarm holds.";

/** The runbook as a watchdog file. */
export function runbookYaml(): string {
  // Records hold the runbook in this order: faults that only mask others come last.
  const ordered = Object.values(faults).sort((one, other) => Number(one.masks ?? 0) - Number(other.masks ?? 0));
  const lines = ordered.flatMap(({ name, runbook }) => [`  ${name}:`, ...runbook.map(stepLine)]);
  return [HEADING, "version: 1", "runbook:", ...lines, ""].join("\n");
}

function stepLine({ after, action, args, note }: DefaultStep): string {
  const keys = Object.entries({ after, action, ...args }).filter(([, value]) => value !== undefined);
  const step = keys.length === 1 ? action : `{ ${keys.map(([key, value]) => `${key}: ${value}`).join(", ")} }`;
  return `    - ${step}${note === undefined ? "" : `   # ${note}`}`;
}

let parsed: Mapping | undefined;

/** Parsed like a user's file, so that it merges and is checked like one. Parsed once, since a sweep loads it often. */
export function builtInRunbook(): Mapping {
  if (parsed === undefined) {
    const problems = new Problems();
    const tree = problems.orThrow(parseTree(runbookYaml(), RUNBOOK_FILE.origin, [], problems));
    parsed = without(tree as Mapping, "version");
  }
  return parsed;
}
