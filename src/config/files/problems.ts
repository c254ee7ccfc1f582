import { InputError } from "../../protocol/errors.js";
import { LIMITS } from "../../protocol/limits.js";
import type { SourceLocation, Tree } from "./tree.js";
import { warnOnce } from "./warnings.js";

/** `file:line:column`, or the flag as typed. */
export function formatLocation({ origin, line, column }: SourceLocation): string {
  return [origin.label, line, column].filter((part) => part !== undefined).join(":");
}

/** Collects problems, so that the user gets them all in one error. */
export class Problems {
  private readonly found = new Map<string, SourceLocation | undefined>();
  /** Counts duplicates too, so that a caller can tell whether a step added a problem. */
  count = 0;
  /** What is valid, and most likely not what was meant. */
  private readonly warnings = new Set<string>();

  /** `onWarning` gets each warning once the input has proved valid. */
  constructor(private readonly onWarning = warnOnce) {}

  warn({ place, path }: Tree, message: string): void {
    if (this.warnings.size >= LIMITS.problems_shown) return;
    this.warnings.add(`${formatLocation(place)}: ${path.join(".")}: ${message}`.replace(/\p{Cc}/gu, "?"));
  }

  add(tree: Tree, message: string): void {
    this.addAt(tree.place, tree.path.length > 0 ? `${tree.path.join(".")}: ${message}` : message);
  }

  /** For a problem with the key itself, which the message names. */
  addAtKey(tree: Tree, message: string): void {
    this.add({ ...tree, place: tree.keyPlace ?? tree.place, path: tree.path.slice(0, -1) }, message);
  }

  addAt(place: SourceLocation | undefined, message: string): void {
    const where = place && formatLocation(place);
    this.found.set((where ? `${where}: ${message}` : message).replace(/\p{Cc}/gu, "?"), place);
    this.count += 1;
    if (this.count > LIMITS.problems) throw this.toError();
  }

  /** Stops at a part that is too large to check. Later checks would wrongly report the names in it as unknown. */
  abort(tree: Tree, message: string): never {
    this.add(tree, message);
    throw this.toError();
  }

  /** One problem a line, file by file and from the top of each. */
  toError(): InputError {
    const files = [...new Set([...this.found.values()].map((place) => place?.origin.label))];
    const lines = [...this.found]
      .sort(
        ([, a], [, b]) =>
          files.indexOf(a?.origin.label) - files.indexOf(b?.origin.label) ||
          (a?.line ?? 0) - (b?.line ?? 0) ||
          (a?.column ?? 0) - (b?.column ?? 0),
      )
      .map(([line]) => line);
    const hidden = lines.splice(LIMITS.problems_shown).length;
    if (hidden > 0) lines.push(`and ${this.count > LIMITS.problems ? "at least " : ""}${hidden} more problems`);
    return new InputError(lines.join("\n"));
  }

  /** Returns `value`, or throws if there is any problem. */
  orThrow<T>(value: T | undefined): T {
    if (this.count > 0 || value === undefined) throw this.toError();
    for (const warning of this.warnings) this.onWarning(warning);
    this.warnings.clear();
    return value;
  }
}
