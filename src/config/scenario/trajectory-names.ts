// A mistyped name in an expectation fits nothing, and then a "never" holds whatever the agents do.
import { distance } from "fastest-levenshtein";
import { STOP_REASONS } from "../../protocol/trajectory.js";
import { wildcard } from "../../text/patterns.js";
import { fold, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import type { Problems } from "../files/problems.js";
import { closest, type Tree } from "../files/tree.js";

/** `budget` stands for every `budget:…`. */
const REASONS = [...new Set(STOP_REASONS.flatMap((reason) => [reason.replace(/:.*/, ""), reason]))];
/** From this length on, a name may hold two slips. */
const LONG_NAME = 8;

const fitsAny = (pattern: string, names: string[]): boolean => names.map(fold).some(wildcard(fold(pattern)));

export function checkStopReasons(reasons: (string | undefined)[], tree: Tree, problems: Problems): void {
  reasons.forEach((reason, position) => {
    if (reason === undefined || fitsAny(reason, REASONS)) return;
    problems.add(closest(tree, position), `no turn or task stops for ${quote(reason)}; ${suggest(reason, REASONS)}`);
  });
}

/** Only a near miss is refused, since a model may call a tool that the fleet does not have. */
export function checkToolNames(patterns: string[], tools: string[], tree: Tree, problems: Problems): void {
  patterns.forEach((pattern = "*", position) => {
    if (fitsAny(pattern, tools)) return;
    const meant = tools.find((tool) => isSlip(fold(pattern), fold(tool)));
    if (meant === undefined) return;
    const message = `the fleet has no tool ${quote(pattern)}; did you mean ${quote(meant)}?`;
    problems.add(closest(tree, "tool", position), message);
  });
}

function isSlip(pattern: string, tool: string): boolean {
  // Invented names such as `read_config` begin like real ones, so a pattern is held against the whole name.
  const written = pattern.replaceAll("*", "");
  const edits = distance(written, tool);
  const sorted = (name: string): string => [...name].sort().join("");
  return edits <= (tool.length >= LONG_NAME ? 2 : 1) || (edits === 2 && sorted(written) === sorted(tool));
}
