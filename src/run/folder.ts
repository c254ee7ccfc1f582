import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError, messageOf, RunError } from "../protocol/errors.js";

const RUNS = "runs";
export const RECORD_FILE = "record.jsonl";
export const RESULT_FILE = "result.json";

export function checkFolderIsFree(out: string | undefined): void {
  if (out !== undefined && [RECORD_FILE, RESULT_FILE].some((file) => existsSync(join(out, file)))) {
    throw new InputError(`${out} already holds a run. Give --out another folder.`);
  }
}

/** `out` if it holds no earlier run, or else a new folder under `runs/`, which `runs/latest` then points to. */
export function createRunFolder(label: string, out?: string): string {
  checkFolderIsFree(out);
  try {
    mkdirSync(out ?? RUNS, { recursive: true });
    return out ?? newFolder(label);
  } catch (error) {
    throw new RunError(
      `Could not make the folder ${out ?? RUNS}: ${messageOf(error)}. Give --out a folder that you can write to.`,
    );
  }
}

function newFolder(label: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  const name = `${stamp}-${label.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}`;
  for (let attempt = 1; ; attempt++) {
    const folder = join(RUNS, attempt === 1 ? name : `${name}-${attempt}`);
    // Gives undefined when the folder was there already, as when two runs start in the same second.
    if (mkdirSync(folder, { recursive: true }) === undefined) continue;
    pointLatestAt(folder);
    return folder;
  }
}

function pointLatestAt(folder: string): void {
  const link = join(RUNS, `.latest-${process.pid}`);
  try {
    symlinkSync(basename(folder), link);
    renameSync(link, join(RUNS, "latest"));
  } catch {
    // The link is a convenience, which not every file system offers.
    rmSync(link, { force: true });
  }
}

/** Leaves either the whole file or none. */
export function writeWhole(path: string, text: string): void {
  const draft = `${path}.${process.pid}.part`;
  try {
    writeFileSync(draft, text);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new RunError(`Could not write ${path}: ${messageOf(error)}`);
  }
}
