import { canonical } from "../text/names.js";
import { builtInNames, readBuiltIn, type BuiltInKind } from "./files/open.js";
import { find } from "./files/tree.js";

/** Never changes, so that results stay comparable between releases. */
const CORE = [
  "healthy",
  "mcp-drop",
  "context-bloat",
  "permission-denied",
  "stale-git",
  "reasoning-loop",
  "ack-wait-cascade",
  "pvc-rollout-deadlock",
];

export function builtIns(kind: BuiltInKind): { name: string; description: string }[] {
  return builtInNames(kind).map((name) => {
    const description = find(readBuiltIn(kind, name), "description");
    return { name, description: description?.kind === "scalar" ? description.text.trim() : "" };
  });
}

/** Expands `all` and `core`, and removes duplicates. Paths and unknown names pass through. */
export function expandScenarios(names: string[]): string[] {
  const all = builtInNames("scenario");
  const expanded = names.flatMap((name) => {
    const known = canonical(name, ["all", "core", ...all]) ?? name;
    if (known === "all") return all;
    return known === "core" ? CORE : known;
  });
  return [...new Set(expanded)];
}
