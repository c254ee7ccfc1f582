import { isDeepStrictEqual } from "node:util";

/** One value that differs between two sets of inputs. Null stands for a value that one side lacks. */
export interface Change {
  path: string;
  from: unknown;
  to: unknown;
}

/** The smallest parts in which two plain values differ. */
export function changesBetween(from: unknown, to: unknown, path: string[] = []): Change[] {
  if (isDeepStrictEqual(from, to)) return [];
  if (!isBranch(from) || !isBranch(to) || Array.isArray(from) !== Array.isArray(to)) {
    return [{ path: path.join("."), from: from ?? null, to: to ?? null }];
  }
  const [before, after] = [new Map(Object.entries(from)), new Map(Object.entries(to))];
  const keys = new Set([...before.keys(), ...after.keys()]);
  return [...keys].flatMap((key) => changesBetween(before.get(key), after.get(key), [...path, key]));
}

/** Gives the `to` of `changesBetween` again, from its `from` and its changes. */
export function applyChanges<Value extends object>(from: Value, changes: readonly Change[]): Value {
  const result = structuredClone(from);
  // From the last, so that the removal of an item moves none that a change still names.
  for (const { path, to } of changes.toReversed()) setAt(result, path, to);
  return result;
}

/** A key may have dots of its own, so each is looked up. What is left of the path is a new key. */
function setAt(branch: object, path: string, value: unknown): void {
  const [key] = Object.keys(branch)
    .filter((one) => one === path || (path.startsWith(`${one}.`) && isBranch(Reflect.get(branch, one))))
    .sort((one, other) => other.length - one.length);
  if (key !== undefined && key !== path) setAt(Reflect.get(branch, key) as object, path.slice(key.length + 1), value);
  else if (value !== null)
    Object.defineProperty(branch, path, { value, enumerable: true, writable: true, configurable: true });
  else if (Array.isArray(branch)) branch.splice(Number(path), 1);
  else Reflect.deleteProperty(branch, path);
}

function isBranch(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return isBranch(value) && !Array.isArray(value);
}
