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

function isBranch(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return isBranch(value) && !Array.isArray(value);
}
