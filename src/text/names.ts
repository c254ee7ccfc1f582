// Names as people type them: matching another spelling, and suggesting what was meant.
import { distance } from "fastest-levenshtein";
import { quote } from "./format.js";

const LONGEST_NAME = 100;

/** What is left of a name without its letter case, spaces, _ and dashes of any length. */
export function fold(name: string): string {
  return name.toLowerCase().replace(/[-_\s\u2010-\u2014]/g, "");
}

/** The option that `name` spells, whatever its letter case and separators. */
export function canonical<T extends string>(name: string, options: readonly T[]): T | undefined {
  const folded = fold(name);
  return options.find((option) => option === name) ?? options.find((option) => fold(option) === folded);
}

/** The option that `name` is most likely a slip for, if any is close. */
export function nearest<T extends string>(name: string, options: readonly T[]): T | undefined {
  const folded = fold(name.slice(0, LONGEST_NAME));
  let best: T | undefined;
  let fewest = Infinity;
  for (const option of options) {
    const other = fold(option);
    const edits = distance(folded, other);
    const contained = Math.min(folded.length, other.length) >= 3 && (other.includes(folded) || folded.includes(other));
    const close = contained || edits <= Math.min(folded.length - 1, Math.max(2, folded.length / 3));
    if (close && edits < fewest) [best, fewest] = [option, edits];
  }
  return best;
}

/** The end of a message about an unknown name: the nearest match, or else what there is. */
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
