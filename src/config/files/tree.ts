// A file's values, each with the place where it was written, so that a problem keeps its line through every merge.
import { fold } from "../../text/names.js";

export interface Origin {
  kind: "built-in" | "file" | "flag";
  /** The file as the user would name it, or the flag as typed. */
  label: string;
  /** Where relative paths start. */
  folder: string;
}

export interface Place {
  origin: Origin;
  line?: number;
  column?: number;
}

interface Located {
  /** The keys and list positions that lead here, as written. */
  path: readonly string[];
  place: Place;
  keyPlace?: Place;
}

export interface Scalar extends Located {
  kind: "scalar";
  value: string | number | boolean | null;
  /** As written, so that `1.10` can stay text. Empty when a key has nothing after it. */
  text: string;
  quoted?: boolean;
  /** Set on a null that took the place of an inherited value. */
  removes?: boolean;
}

export interface List extends Located {
  kind: "list";
  items: Tree[];
}

export interface Mapping extends Located {
  kind: "map";
  /** By `keyId`. */
  entries: Map<string, Tree>;
  /** Set when it does not merge with what it inherits. */
  standsAlone?: boolean;
  /** The single value that stood here before `--set` added keys to it. */
  shorthand?: Scalar;
}

export type Tree = Scalar | List | Mapping;

/** What makes two keys of the map at `path` the same. A detector's own params are not ours to respell. */
export function keyId(path: readonly string[], key: string): string {
  const [section = "", , field = ""] = path;
  return fold(section) === "detectors" && fold(field) === "params" ? key : fold(key);
}

export function keyOf(tree: Tree): string {
  return tree.path.at(-1) ?? "";
}

export function isNull(tree: Tree): tree is Scalar & { value: null } {
  return tree.kind === "scalar" && tree.value === null;
}

export function emptyMap({ path, place, keyPlace }: Located): Mapping {
  return { kind: "map", path, place, keyPlace, entries: new Map() };
}

/** The value at `path`, unless it is absent or null. */
export function find(tree: Tree | undefined, ...path: (string | number)[]): Tree | undefined {
  let found = tree;
  for (const step of path) {
    if (found?.kind === "map") found = found.entries.get(keyId(found.path, String(step)));
    else found = found?.kind === "list" ? found.items[Number(step)] : undefined;
  }
  return found && !isNull(found) ? found : undefined;
}

/** The value at `path`, or else the closest thing above it: where to report a problem. */
export function closest(tree: Tree, ...path: (string | number)[]): Tree {
  return path.length === 0 ? tree : (find(tree, ...path) ?? closest(tree, ...path.slice(0, -1)));
}

/** Of values that disagree, the one that the user most likely just changed. */
export function blame(first: Tree, ...others: Tree[]): Tree {
  const byKind = (kind: Origin["kind"]): Tree | undefined =>
    [first, ...others].find(({ place }) => place.origin.kind === kind);
  return byKind("flag") ?? byKind("file") ?? first;
}

export function without(map: Mapping, ...keys: string[]): Mapping {
  const entries = new Map(map.entries);
  for (const key of keys) entries.delete(keyId(map.path, key));
  return { ...map, entries };
}

export function withEntry(map: Mapping, entry: Tree): Mapping {
  return { ...map, entries: new Map(map.entries).set(keyId(map.path, keyOf(entry)), entry) };
}

export function toPlain(tree: Tree): unknown {
  if (tree.kind === "scalar") return tree.value;
  if (tree.kind === "list") return tree.items.map(toPlain);
  const kept = [...tree.entries.values()].filter((entry) => !(isNull(entry) && entry.removes));
  return Object.fromEntries(kept.map((entry) => [keyOf(entry), toPlain(entry)]));
}
