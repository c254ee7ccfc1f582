// Atomic writes: the content goes to a draft in the same folder, which gets the real name once it is complete.
// `write-file-atomic` does not fit: it always overwrites, ignores a short write, and `clean` could not find its drafts.
import { closeSync, fsyncSync, linkSync, lstatSync, openSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { reserveDraft, type TempPath } from "../live/leftovers.js";
import { InputError, messageOf, RunError } from "../protocol/errors.js";

/** An iterable, for content that may be too large for one string. */
type Content = string | Iterable<string | Uint8Array>;

/** Never replaces a file, not even one that another command has written a moment ago. */
export function writeNewFile(path: string, content: Content): void {
  if (!writeIfAbsent(path, content)) throw new InputError(`${path} is there already. Give --out another path.`);
}

/** False if the path exists already. */
export function writeIfAbsent(path: string, content: Content): boolean {
  return !pathExists(path) && publishDraft(writeDraft(path, content), path);
}

/** Gives a complete draft its name, and removes the draft. False if the path exists already. */
export function publishDraft(draft: TempPath, path: string): boolean {
  try {
    // Unlike a rename, a link fails if the name is taken.
    linkSync(draft.path, path);
  } catch {
    if (pathExists(path)) return false;
    // This file system has no hard links.
    renameDraft(draft, path);
  } finally {
    draft.remove();
  }
  return true;
}

export function replaceFile(path: string, content: Content): void {
  renameDraft(writeDraft(path, content), path);
}

/** Writes a draft beside `path`. The caller must remove it. */
export function writeDraft(path: string, content: Content): TempPath {
  const draft = reserveDraft(dirname(path));
  try {
    const file = openSync(draft.path, "wx");
    try {
      for (const piece of typeof content === "string" ? [content] : content) writeFileSync(file, piece);
      // Without this, a power cut could leave an empty file under the real name.
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    return draft;
  } catch (error) {
    draft.remove();
    throw cannotWrite(path, error);
  }
}

function renameDraft(draft: TempPath, path: string): void {
  try {
    renameSync(draft.path, path);
  } catch (error) {
    throw cannotWrite(path, error);
  } finally {
    draft.remove();
  }
}

/** Unlike `existsSync`, true for a dangling symbolic link. */
export function pathExists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

export function cannotWrite(path: string, error: unknown): RunError {
  // Node's message ends with the system call and the draft's name, which mean nothing to the user.
  return new RunError(`Could not write ${path}: ${messageOf(error).replace(/, \w+( '.*)?$/s, "")}`);
}
