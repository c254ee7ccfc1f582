import { LIMITS } from "../../config/limits.js";

/** Anyone who can reach the server may have written it. Undefined unless it is JSON of a sane depth. */
export function readJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return fitsIn(LIMITS.message_nesting, value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function fitsIn(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((part) => fitsIn(depth - 1, part));
}
