// A study's folder: `study.json` from the start, a journal of runs while it works, then `runs.jsonl` and `result.json`.
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError, messageOf, RunError } from "../../protocol/errors.js";
import { parseJsonBytes } from "../../text/json.js";
import { quote } from "../../text/format.js";
import { createRunFolder, makeFolder, resolveLatest, RECORD_FILE, RESULT_FILE } from "../../storage/results-folder.js";
import { replaceFile, writeIfAbsent } from "../../storage/atomic-write.js";
import { allScenariosOf, digestOf, type StudyDefinition } from "../plan.js";
import { FinishedRuns } from "../finished-runs.js";
import type { RunSummary } from "../run-summary.js";
import { describeMismatch, readManifest, writeManifest, type Shard } from "./manifest.js";
import { readRunLines, formatRunLine, formatRunLines } from "./run-lines.js";

export const RUNS_FILE = "runs.jsonl";
export const SUMMARY_FILE = "summary.md";

export interface StudyFolder {
  path: string;
  /** The value of `out` that opens this folder again. */
  out: string;
  /** The runs that earlier attempts finished. */
  runs: FinishedRuns;
  appendRuns(arm: number, runs: readonly RunSummary[]): void;
  /** `result.json` is written last, so a folder that has it is complete. */
  finish(runs: FinishedRuns, result: object, files?: Record<string, string>): Promise<void>;
}

/**
 * Opens a new folder, or resumes one in which the same study was interrupted. Without `out`, creates one under `runs/`.
 */
export async function openStudyFolder(definition: StudyDefinition, out?: string, shard?: Shard): Promise<StudyFolder> {
  const { plan, commands } = definition;
  const digest = digestOf(plan);
  const path = choosePath(definition, out === undefined ? undefined : resolveLatest(out), shard);
  // Each attempt has a journal of its own: a scheduler may start a shard twice, and a shared volume may interleave
  // appends.
  const journalPrefix = `unfinished-${digest.slice(0, 12)}-`;
  const journal = join(path, `${journalPrefix}${randomUUID()}.jsonl`);
  const listJournals = (): string[] => readdirSync(path).filter((name) => name.startsWith(journalPrefix));
  const runs = new FinishedRuns();
  try {
    writeManifest(path, { digest, shard: shard ?? null, commands, plan });
    // Checked after the write, because two studies may have chosen the folder at the same time.
    checkSameStudy(path, definition, shard);
    // Journals are read first, because an attempt that finishes meanwhile moves their runs to `runs.jsonl`.
    for (const name of [...listJournals(), RUNS_FILE]) {
      await readRunLines(join(path, name), (arm, run) => runs.add(arm, run)).catch(ignoreMissingFile);
    }
  } catch (error) {
    throw toStorageError(path, error);
  }
  return {
    path,
    out: shard ? dirname(path) : path,
    runs,
    appendRuns(arm, finished) {
      // Another attempt has finished, so nobody would read or remove a journal.
      if (existsSync(join(path, RESULT_FILE))) return;
      try {
        appendFileSync(journal, finished.map((run) => formatRunLine(arm, run)).join(""));
      } catch (error) {
        throw toStorageError(path, error);
      }
    },
    async finish(all, result, files = {}) {
      checkSameStudy(path, definition, shard);
      try {
        const [resultFile, text] = [join(path, RESULT_FILE), `${JSON.stringify(result, null, 2)}\n`];
        const checkSameResult = (): void => {
          if (isDeepStrictEqual(parseJsonBytes(readFileSync(resultFile)), JSON.parse(text))) return;
          throw new InputError(`${path} has meanwhile got another command's result; choose another --out`);
        };
        // Another attempt at this same study may have finished first, with these same bytes.
        if (existsSync(resultFile)) checkSameResult();
        replaceFile(join(path, RUNS_FILE), formatRunLines(all));
        for (const name of listJournals()) rmSync(join(path, name), { force: true });
        for (const [name, content] of Object.entries(files)) writeIfAbsent(join(path, name), content);
        if (!writeIfAbsent(resultFile, text)) checkSameResult();
      } catch (error) {
        throw toStorageError(path, error);
      }
    },
  };
}

function choosePath(definition: StudyDefinition, out: string | undefined, shard: Shard | undefined): string {
  const [{ command }, scenarios] = [definition.plan, allScenariosOf(definition.plan)];
  const label = scenarios.length === 1 ? `${command}-${scenarios[0]?.inputs.scenario.name}` : command;
  // All shards can be given one shared folder.
  const path = shard ? join(out ?? createRunFolder(label), shardName(shard)) : out;
  if (path === undefined) return createRunFolder(label);
  makeFolder(path);
  const foreignFile = [RUNS_FILE, SUMMARY_FILE, RECORD_FILE, RESULT_FILE].find((name) => existsSync(join(path, name)));
  if (readManifest(path) === undefined) {
    if (foreignFile === undefined) return path;
    throw new InputError(`${path} has a ${foreignFile} that is not from a study; choose another --out`);
  }
  // A scheduler may run a shard again that had in fact finished, which must not fail the whole job.
  if (shard === undefined && existsSync(join(path, RESULT_FILE))) {
    throw new InputError(`${path} holds a finished study; choose another --out, or remove that folder`);
  }
  return path;
}

function checkSameStudy(path: string, { plan }: StudyDefinition, shard: Shard | undefined): void {
  const stored = readManifest(path);
  if (stored === undefined) throw new RunError(`${path} was removed while the study ran`);
  const advice = "give the same command to go on with it, or choose another --out";
  if (stored.plan.simulator !== plan.simulator) {
    const began = `fleet-chaos ${quote(stored.plan.simulator)} began the study in ${path}`;
    throw new InputError(`${began}; go on with that version, or choose another --out`);
  }
  if (stored.digest !== digestOf(plan)) {
    throw new InputError(`${path} holds a study of other inputs (${describeMismatch(stored.plan, plan)}); ${advice}`);
  }
  if (stored.shard?.index !== shard?.index || stored.shard?.count !== shard?.count) {
    throw new InputError(`${path} holds another part of this study; ${advice}`);
  }
}

function shardName({ index, count }: Shard): string {
  return `shard-${index}-of-${count}`;
}

function ignoreMissingFile(error: NodeJS.ErrnoException): void {
  if (error.code !== "ENOENT") throw error;
}

function toStorageError(path: string, error: unknown): Error {
  if (error instanceof InputError || error instanceof RunError) return error;
  return new RunError(`Cannot keep the study in ${path}: ${messageOf(error)}`);
}
