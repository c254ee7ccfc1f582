// Follows `extends`, and merges a file over the files that it extends.
import { realpathSync } from "node:fs";
import type { InputFile, FileKind } from "./open.js";
import { openAs } from "../file-kinds.js";
import { LIMITS } from "../../protocol/limits.js";
import type { Problems } from "./problems.js";
import { find, isNull, keyOf, without, type Mapping, type Tree } from "./tree.js";

export interface Layer {
  /** Absent for a fleet that is written inside a scenario. */
  file?: InputFile;
  map: Mapping;
}

export interface ExtendsChain {
  /** The base file first. */
  layers: Layer[];
  /** False when an `extends` could not be followed, so that layers may be missing. */
  complete: boolean;
}

/** `top` and all that it extends. */
export function loadExtendsChain(kind: FileKind, top: Layer, problems: Problems): ExtendsChain {
  const layers = [top];
  for (let link = find(top.map, "extends"); link; link = find(layers[0]?.map, "extends")) {
    const below = follow(kind, link, layers, problems);
    if (!below) return { layers, complete: false };
    layers.unshift(below);
  }
  return { layers, complete: true };
}

function follow(kind: FileKind, link: Tree, above: Layer[], problems: Problems): Layer | undefined {
  if (link.kind !== "scalar") return void problems.add(link, `must be one ${kind}'s name or path`);
  const below = openAs(kind, link.text.trim(), problems, link.place);
  if (!below) return undefined;
  const repeat = above.findIndex(({ file }) => file && isSameFile(file, below.file));
  if (repeat >= 0) {
    const cycle = [...above.slice(0, repeat + 1).reverse(), below].map(({ file }) => file?.origin.label);
    return void problems.add(link, `is circular (${cycle.join(" extends ")}); remove one of these links`);
  }
  if (above.length <= LIMITS.extends) return below;
  return void problems.add(link, `makes a chain of more than ${LIMITS.extends} files; join some of them`);
}

export function isSameFile(a: InputFile, b: InputFile): boolean {
  try {
    return realpathSync(a.path) === realpathSync(b.path);
  } catch {
    // A pipe has no real path.
    return a.path === b.path;
  }
}

/** Merges a file over the one that it extends. The name and description are not inherited. */
export function mergeLayer(below: Mapping, above: Mapping, problems: Problems): Mapping {
  // A section whose lines are all commented out changes nothing.
  const blank = [...above.entries.values()].filter((entry) => isNull(entry) && entry.text === "").map(keyOf);
  return mergeMaps(without(below, "name", "description"), without(above, "extends", ...blank), problems);
}

/** Maps merge by key, null removes, and anything else replaces. */
export function merge(below: Tree | undefined, above: Tree, problems: Problems): Tree {
  if (below === undefined) return above;
  // The first spelling of a key stays, so that `bash` changes the tool `Bash`.
  const renamed = { ...above, path: [...above.path.slice(0, -1), keyOf(below)] };
  if (isNull(renamed)) {
    if (renamed.text === "") problems.add(above, "has no value; give it one, or write null to remove what it inherits");
    return renamed.text === "" ? below : { ...renamed, removes: true };
  }
  const merges = below.kind === "map" && renamed.kind === "map" && !renamed.replaces;
  return merges ? mergeMaps(below, renamed, problems) : renamed;
}

function mergeMaps(below: Mapping, above: Mapping, problems: Problems): Mapping {
  const entries = new Map(below.entries);
  for (const [id, entry] of above.entries) entries.set(id, merge(entries.get(id), entry, problems));
  return { ...above, entries };
}
