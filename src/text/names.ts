// Names as people type them: matching another spelling, and suggesting what was meant.
import { distance } from "fastest-levenshtein";
import { quote } from "./format.js";

const MAX_NAME_LENGTH = 100;

/** The name in lower case, without spaces, underscores or dashes of any kind. */
export function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[-_\s\u2010-\u2014]/g, "");
}

/** The option that `name` spells, whatever its letter case and separators. */
export function canonical<T extends string>(name: string, options: readonly T[]): T | undefined {
  const normalized = normalizeName(name);
  return options.find((option) => option === name) ?? options.find((option) => normalizeName(option) === normalized);
}

/** The option that `name` is most likely a typo of, if any is close. */
export function nearest<T extends string>(name: string, options: readonly T[]): T | undefined {
  const normalized = normalizeName(name.slice(0, MAX_NAME_LENGTH));
  let best: T | undefined;
  let fewest = Infinity;
  for (const option of options) {
    const other = normalizeName(option);
    const edits = distance(normalized, other);
    const contained =
      Math.min(normalized.length, other.length) >= 3 && (other.includes(normalized) || normalized.includes(other));
    const close = contained || edits <= Math.min(normalized.length - 1, Math.max(2, normalized.length / 3));
    if (close && edits < fewest) [best, fewest] = [option, edits];
  }
  return best;
}

/** The end of a message about an unknown name: the nearest match, or else the options. */
export function suggest(name: string, options: readonly string[]): string {
  const match = nearest(name, options);
  if (match !== undefined) return `did you mean ${quote(match)}?`;
  if (options.length === 0) return "there are none here";
  const shown = options
    .slice(0, 20)
    .join(", ")
    .replace(/\p{Cc}/gu, "?");
  return `use one of ${shown}${options.length > 20 ? ` and ${options.length - 20} more` : ""}`;
}
