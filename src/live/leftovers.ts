// A command writes a note for each resource that would outlive it if it were killed. `clean` removes exactly those.
import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, RunError } from "../protocol/errors.js";
import { identifyProcess, type ProcessIdentity, thisMachine } from "./process-identity.js";

export const NOTE_VERSION = 1;
export const TEMP_FOLDER_PREFIX = "fleet-chaos-";
export const DRAFT_NAME = /^\.fleet-chaos-[0-9a-f]{12}\.part$/;

/** JSON fields only, and never a credential. */
export interface Leftover {
  kind: string;
}

interface Note {
  version: number;
  /** The host or container that the pids belong to. A home folder can be shared by hosts and containers. */
  machine: string;
  owner: ProcessIdentity;
  leftover: Leftover;
}

/** A path that `clean` removes if this process dies before it has called `remove`. */
export interface TempPath {
  path: string;
  remove: () => void;
}

/** The per-user folder for state that lasts between commands. It is created if it is missing. */
export function stateFolder(): string {
  const { FLEET_CHAOS_HOME, XDG_STATE_HOME } = process.env;
  return makePrivateFolder(
    FLEET_CHAOS_HOME || join(XDG_STATE_HOME || join(homedir(), ".local", "state"), "fleet-chaos"),
  );
}

export function notesFolder(): string {
  return makePrivateFolder(join(stateFolder(), "leftovers"));
}

/** Call this before creating the resource. Returns a function that deletes the note, for when the resource is gone. */
export function noteLeftover<Fields extends Leftover>(leftover: Fields): () => void {
  thisProcess ??= identifyProcess(process.pid);
  if (thisProcess === undefined) throw new RunError("Cannot read this process's start time: /proc or ps is needed.");
  const note: Note = { version: NOTE_VERSION, machine: thisMachine(), owner: thisProcess, leftover };
  const path = join(notesFolder(), `${process.pid}-${randomName()}.json`);
  const partial = path + partialNoteSuffix();
  try {
    // Renamed into place, so that a `clean` that runs meanwhile never reads half a note.
    writeFileSync(partial, JSON.stringify(note), { mode: 0o600 });
    renameSync(partial, path);
  } catch (error) {
    if (existsSync(partial)) rmSync(partial);
    throw stateFolderError(error);
  }
  return () => rmSync(path, { force: true });
}

let thisProcess: ProcessIdentity | undefined;

/** A half-written note cannot be parsed, so its name gives its owner: the pid first, and the machine in this suffix. */
export function partialNoteSuffix(): string {
  return `.${createHash("sha256").update(thisMachine()).digest("hex").slice(0, 12)}.part`;
}

export function makeTempFolder(label: string): TempPath {
  const path = resolve(tmpdir(), `${TEMP_FOLDER_PREFIX}${label}-${randomName()}`);
  const deleteNote = noteLeftover({ kind: "folder", path });
  try {
    mkdirSync(path, { mode: 0o700 });
  } catch (error) {
    deleteNote();
    throw new RunError(`Cannot make a temporary folder (${messageOf(error)}). Set TMPDIR to a folder you can write.`);
  }
  return {
    path,
    remove(): void {
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
      deleteNote();
    },
  };
}

/** An unused name in `folder`, for a file that is still being written. */
export function reserveDraft(folder: string): TempPath {
  const name = `.${TEMP_FOLDER_PREFIX}${randomName()}.part`;
  let path = join(folder, name);
  let deleteNote: (() => void) | undefined;
  try {
    path = join(realpathSync(folder), name);
    deleteNote = noteLeftover({ kind: "draft", path });
  } catch {
    // Results can be written without a state folder, and the caller reports a missing `folder` when it writes.
  }
  return {
    path,
    remove(): void {
      try {
        rmSync(path, { force: true });
      } catch {
        // The folder is not accessible, which the caller's write has already reported.
      }
      deleteNote?.();
    },
  };
}

function makePrivateFolder(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw stateFolderError(error);
  }
  return resolve(folder);
}

function stateFolderError(error: unknown): RunError {
  return new RunError(
    `Cannot write the state folder (${messageOf(error)}). Set FLEET_CHAOS_HOME to a folder you can write.`,
  );
}

function randomName(): string {
  return randomBytes(6).toString("hex");
}
