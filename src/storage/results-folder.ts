// Where a command's results go.
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  symlinkSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { reserveDraft } from "../live/leftovers.js";
import { InputError, messageOf, RunError } from "../protocol/errors.js";

const RUNS = "runs";
const LATEST = "latest";
export const RECORD_FILE = "record.jsonl";
export const RESULT_FILE = "result.json";
export const REPORT_FILE = "report.html";
export const POSTMORTEM_FILE = "postmortem.md";
export const OUTLINE_FILE = "study.json";

/** Refuses before any work is done. Of two commands that pass at once, the second to write is refused then. */
export function checkFolderIsFree(out: string | undefined): void {
  if (out === undefined) return;
  const found = [OUTLINE_FILE, RECORD_FILE, RESULT_FILE].find((file) => existsSync(join(out, file)));
  if (found !== undefined) {
    const what = found === OUTLINE_FILE ? "study" : "run";
    throw new InputError(`${out} already holds a ${what}. Give --out another folder.`);
  }
  let nearest = out;
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  try {
    // With the slash, a file is an error too.
    accessSync(`${nearest}/`, constants.W_OK);
  } catch (error) {
    throw unusable(out, error);
  }
}

/** `out` if it holds no earlier run, or else a new folder under `runs/`, which `runs/latest` then points to. */
export function createRunFolder(label: string, out?: string): string {
  checkFolderIsFree(out);
  if (out !== undefined) return makeFolder(pinned(out));
  makeFolder(RUNS);
  return newFolder(label);
}

/** The folder that `runs/latest` points to now, since any command that starts moves that link. Others stay as given. */
export function pinned(folder: string): string {
  const link = join(dirname(folder), basename(folder));
  if (basename(link) !== LATEST || !existsSync(link) || !lstatSync(link).isSymbolicLink()) return folder;
  const target = readlinkSync(link);
  return isAbsolute(target) ? target : join(dirname(link), target);
}

export function makeFolder(path: string): string {
  tryFolder(path);
  return path;
}

/** False if it was there already. */
function tryFolder(path: string): boolean {
  try {
    return mkdirSync(path, { recursive: true }) !== undefined;
  } catch (error) {
    throw unusable(path, error);
  }
}

function unusable(folder: string, error: unknown): RunError {
  const inTheWay = ["EEXIST", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
  const cause = inTheWay ? "a file is in the way" : messageOf(error);
  return new RunError(`Could not make the folder ${folder}: ${cause}. Give --out a folder that you can write to.`);
}

function newFolder(label: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  const name = `${stamp}-${label.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}`;
  for (let attempt = 1; ; attempt++) {
    const folder = join(RUNS, attempt === 1 ? name : `${name}-${attempt}`);
    // Two runs may start in the same second.
    if (!tryFolder(folder)) continue;
    pointLatestAt(folder);
    return folder;
  }
}

function pointLatestAt(folder: string): void {
  const latest = join(RUNS, LATEST);
  if (lstatSync(latest, { throwIfNoEntry: false })?.isSymbolicLink() === false) return;
  const draft = reserveDraft(RUNS);
  try {
    symlinkSync(basename(folder), draft.path);
    renameSync(draft.path, latest);
  } catch {
    // The link is a convenience, which not every file system offers.
  } finally {
    draft.remove();
  }
}
