// `--set path=value`.
import { canonical, normalizeName, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { KINDS, type FileKind } from "./open.js";
import { kindByKeys } from "../file-kinds.js";
import { merge } from "./extends.js";
import { LIMITS } from "../../protocol/limits.js";
import type { Problems } from "./problems.js";
import { emptyMap, isNull, keyId, withEntry, type Mapping, type Origin, type Tree } from "./tree.js";
import { parseTree } from "./yaml.js";

/** Each value's `path` says where it goes. */
export function parseOverrides(flags: readonly string[], problems: Problems): Record<FileKind, Tree[]> {
  const overrides: Record<FileKind, Tree[]> = { scenario: [], fleet: [], watchdog: [] };
  for (const flag of flags) {
    const override = parseOverride(flag, problems);
    if (override) overrides[override.kind].push(override.value);
  }
  return overrides;
}

function parseOverride(flag: string, problems: Problems): { kind: FileKind; value: Tree } | undefined {
  const label = `--set ${flag.length > 120 ? `${flag.slice(0, 117)}...` : flag}`;
  const origin: Origin = { kind: "flag", label, folder: process.cwd() };
  const refuse = (message: string): undefined => void problems.addAt({ origin }, message);
  const equals = flag.indexOf("=");
  const text = flag.slice(equals + 1).trim();
  if (equals < 0 || text === "") return refuse("has no value; write path=value, such as scenario.duration=90m");
  const steps = flag.slice(0, equals).replace(/\[(\d+)\]/g, ".$1");
  // `scenario.fleet.x` means `fleet.x`.
  const [first = "", ...path] = steps
    .replace(/^\s*scenario\.(?=fleet\.)/i, "")
    .split(".")
    .map((step) => step.trim());
  const kind = canonical(first, KINDS);
  if (!kind) {
    const owner = kindByKeys([first]);
    const advice = owner ? `write ${owner}.${steps.trim()}` : suggest(first, KINDS);
    return refuse(`a path cannot start with ${quote(first)}; ${advice}`);
  }
  if (path.length === 0 || path.includes("")) return refuse(`the path lacks a key; write ${kind}.KEY=value`);
  if (path.length > LIMITS.nesting) return refuse(`a path may have at most ${LIMITS.nesting} keys`);
  if (["extends", "version"].includes(normalizeName(path[0] ?? ""))) return refuse("this can be given only in a file");
  // A flag has no comments, so all of `see #general` is text.
  const yaml = /^[^"'[{][^\n]*\s#/.test(text) ? JSON.stringify(text) : text;
  const value = parseTree(yaml, origin, path, problems);
  return value && { kind, value };
}

/** Unknown keys pass here. The schema check refuses them later, with their nearest match. */
export function applyOverrides(root: Mapping, values: readonly Tree[], problems: Problems): Mapping {
  return values.reduce<Mapping>((map, value) => put(map, value, 0, problems) as Mapping, root);
}

function put(tree: Tree | undefined, value: Tree, depth: number, problems: Problems): Tree {
  const step = value.path[depth];
  if (step === undefined) return merge(tree, value, problems);
  const here = { path: value.path.slice(0, depth), place: value.place };
  const isPosition = /^\d+$/.test(step);
  if (tree?.kind === "list" || (isPosition && tree?.kind !== "map")) {
    const items = tree?.kind === "list" ? [...tree.items] : tree && !isNull(tree) ? [tree] : [];
    if (!isPosition || Number(step) > items.length) {
      const positions = items.length > 0 ? `a position from 0 to ${items.length - 1}, or ` : "";
      const message = `${here.path.join(".")} is a list with no ${quote(step)}; give ${positions}${items.length} to add to it`;
      problems.addAt(value.place, message);
    } else if (depth === value.path.length - 1 && isNull(value)) items.splice(Number(step), 1);
    else items[Number(step)] = put(items[Number(step)], value, depth + 1, problems);
    return { ...(tree ?? here), kind: "list", items };
  }
  const map =
    tree?.kind === "map"
      ? tree
      : { ...emptyMap({ ...here, path: tree?.path ?? here.path }), shorthand: tree?.value === null ? undefined : tree };
  return withEntry(map, put(map.entries.get(keyId(map.path, step)), value, depth + 1, problems));
}
