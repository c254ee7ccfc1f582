// A mistyped name in an expectation matches nothing, so a `never_…` expectation would always pass.
import { distance } from "fastest-levenshtein";
import { STOP_REASONS } from "../../protocol/trajectory.js";
import { wildcard } from "../../text/patterns.js";
import { normalizeName, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import type { Problems } from "../files/problems.js";
import { closest, type Tree } from "../files/tree.js";

/** `budget` stands for every `budget:…`. */
const REASONS = [...new Set(STOP_REASONS.flatMap((reason) => [reason.replace(/:.*/, ""), reason]))];
/** From this length on, a typo may be two edits away. */
const LONG_NAME = 8;

const matchesAny = (pattern: string, names: string[]): boolean =>
  names.map(normalizeName).some(wildcard(normalizeName(pattern)));

export function checkStopReasons(reasons: (string | undefined)[], tree: Tree, problems: Problems): void {
  reasons.forEach((reason, position) => {
    if (reason === undefined || matchesAny(reason, REASONS)) return;
    problems.add(closest(tree, position), `no turn or task stops for ${quote(reason)}; ${suggest(reason, REASONS)}`);
  });
}

/** Only a near miss is refused, since a model may call a tool that the fleet does not have. */
export function checkToolNames(patterns: string[], tools: string[], tree: Tree, problems: Problems): void {
  patterns.forEach((pattern = "*", position) => {
    if (matchesAny(pattern, tools)) return;
    const suggestion = tools.find((tool) => isTypo(normalizeName(pattern), normalizeName(tool)));
    if (suggestion === undefined) return;
    const message = `the fleet has no tool ${quote(pattern)}; did you mean ${quote(suggestion)}?`;
    problems.add(closest(tree, "tool", position), message);
  });
}

function isTypo(pattern: string, tool: string): boolean {
  // Invented names such as `read_config` begin like real ones, so a pattern is compared with the whole name.
  const written = pattern.replaceAll("*", "");
  const edits = distance(written, tool);
  const sorted = (name: string): string => [...name].sort().join("");
  return edits <= (tool.length >= LONG_NAME ? 2 : 1) || (edits === 2 && sorted(written) === sorted(tool));
}
