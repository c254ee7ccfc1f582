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
export const MANIFEST_FILE = "study.json";

/** Fails early, before any work is done. If two commands pass this at once, the second fails when it writes. */
export function checkFolderIsFree(out: string | undefined): void {
  if (out === undefined) return;
  const found = [MANIFEST_FILE, RECORD_FILE, RESULT_FILE].find((file) => existsSync(join(out, file)));
  if (found !== undefined) {
    const what = found === MANIFEST_FILE ? "study" : "run";
    throw new InputError(`${out} already holds a ${what}. Give --out another folder.`);
  }
  let nearest = out;
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  try {
    // The trailing slash makes this fail for a plain file too.
    accessSync(`${nearest}/`, constants.W_OK);
  } catch (error) {
    throw cannotCreate(out, error);
  }
}

/** `out` if it holds no earlier run, or else a new folder under `runs/`, which `runs/latest` then points to. */
export function createRunFolder(label: string, out?: string): string {
  checkFolderIsFree(out);
  if (out !== undefined) return makeFolder(resolveLatest(out));
  makeFolder(RUNS);
  return createDatedFolder(label);
}

/** Resolves a `latest` link now, since any command that starts will move it. Any other path is returned as given. */
export function resolveLatest(folder: string): string {
  const link = join(dirname(folder), basename(folder));
  if (basename(link) !== LATEST || !existsSync(link) || !lstatSync(link).isSymbolicLink()) return folder;
  const target = readlinkSync(link);
  return isAbsolute(target) ? target : join(dirname(link), target);
}

export function makeFolder(path: string): string {
  createIfAbsent(path);
  return path;
}

/** False if the folder existed already. */
function createIfAbsent(path: string): boolean {
  try {
    return mkdirSync(path, { recursive: true }) !== undefined;
  } catch (error) {
    throw cannotCreate(path, error);
  }
}

function cannotCreate(folder: string, error: unknown): RunError {
  const inTheWay = ["EEXIST", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
  const cause = inTheWay ? "a file is in the way" : messageOf(error);
  return new RunError(`Could not make the folder ${folder}: ${cause}. Give --out a folder that you can write to.`);
}

function createDatedFolder(label: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  const name = `${stamp}-${label.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}`;
  for (let attempt = 1; ; attempt++) {
    const folder = join(RUNS, attempt === 1 ? name : `${name}-${attempt}`);
    // Two runs may start in the same second.
    if (!createIfAbsent(folder)) continue;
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
