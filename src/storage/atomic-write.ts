// The one way to write a file: as a draft beside its place, which takes the name only when it is whole.
// The usual libraries for this always overwrite, and give the name to a write that the disk cut short.
import { closeSync, fsyncSync, linkSync, lstatSync, openSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { reserveDraft } from "../live/leftovers.js";
import { InputError, messageOf, RunError } from "../protocol/errors.js";

/** In pieces, if it may be too large for one string. */
export type Content = string | Iterable<string | Uint8Array>;

/** Never replaces a file, not even one that another command has written a moment ago. */
export function writeWhole(path: string, content: Content): void {
  if (!writeIfAbsent(path, content)) throw new InputError(`${path} is there already. Give --out another path.`);
}

/** False if something has the name already. */
export function writeIfAbsent(path: string, content: Content): boolean {
  if (isTaken(path)) return false;
  return throughDraft(path, content, (draft) => {
    try {
      linkSync(draft, path);
    } catch {
      if (isTaken(path)) return false;
      // This file system has no hard links, and so no way to refuse a taken name in one step.
      renameSync(draft, path);
    }
    return true;
  });
}

export function replaceWhole(path: string, content: Content): void {
  throughDraft(path, content, (draft) => renameSync(draft, path));
}

/** For a file that must be tried before it is kept: `use` gets a copy in the same folder. */
export async function onTrial<T>(path: string, content: Content, use: (draft: string) => Promise<T>): Promise<T> {
  const draft = reserveDraft(dirname(path));
  try {
    writing(path, () => fill(draft.path, content));
    return await use(draft.path);
  } finally {
    draft.remove();
  }
}

/** Also by a link that leads nowhere. */
export function isTaken(path: string): boolean {
  return writing(path, () => lstatSync(path, { throwIfNoEntry: false }) !== undefined);
}

export function cannotWrite(path: string, error: unknown): RunError {
  // The system's message ends with its call and the draft's name, which mean nothing to the user.
  return new RunError(`Could not write ${path}: ${messageOf(error).replace(/, \w+( '.*)?$/s, "")}`);
}

function throughDraft<T>(path: string, content: Content, publish: (draft: string) => T): T {
  const draft = reserveDraft(dirname(path));
  try {
    return writing(path, () => {
      fill(draft.path, content);
      return publish(draft.path);
    });
  } finally {
    draft.remove();
  }
}

function fill(draft: string, content: Content): void {
  const file = openSync(draft, "wx");
  try {
    for (const piece of typeof content === "string" ? [content] : content) writeFileSync(file, piece);
    // Or a power cut could leave the name on an empty file.
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

function writing<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw cannotWrite(path, error);
  }
}
