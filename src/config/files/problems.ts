import { InputError } from "../../protocol/errors.js";
import { LIMITS } from "../../protocol/limits.js";
import type { Place, Tree } from "./tree.js";

/** Gathers what is wrong, so that the user hears it all at once. */
export class Problems {
  private readonly found = new Map<string, Place | undefined>();
  /** How often a problem was added, repeats included: a step that leaves it unchanged went well. */
  count = 0;

  add(tree: Tree, message: string): void {
    this.addAt(tree.place, tree.path.length > 0 ? `${tree.path.join(".")}: ${message}` : message);
  }

  /** For a problem with the key itself, which the message names. */
  addAtKey(tree: Tree, message: string): void {
    this.add({ ...tree, place: tree.keyPlace ?? tree.place, path: tree.path.slice(0, -1) }, message);
  }

  addAt(place: Place | undefined, message: string): void {
    const where = [place?.origin.label, place?.line, place?.column].filter((part) => part !== undefined).join(":");
    this.found.set((where ? `${where}: ${message}` : message).replace(/\p{Cc}/gu, "?"), place);
    this.count += 1;
    if (this.count > LIMITS.problems) throw this.toError();
  }

  /** For a part that is too large to check. Whatever was checked next would miss the names in it. */
  giveUp(tree: Tree, message: string): never {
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

  /** `value`, provided that nothing is wrong. */
  settle<T>(value: T | undefined): T {
    if (this.count > 0 || value === undefined) throw this.toError();
    return value;
  }
}
