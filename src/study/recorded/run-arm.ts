import type { RecordedInputs } from "../../config/recorded-inputs.js";
import { InputError } from "../../protocol/errors.js";
import { runRecorded } from "../../run/history/run-recorded.js";
import { formatCount } from "../../text/format.js";
import { type RunSummary, summarizeRun } from "../run-summary.js";
import { type FileHash, findChangedFile, hashFiles } from "./file-hashes.js";

/** A study lists this many of a history's warnings. Its `run` has them all. */
const MAX_WARNINGS = 5;

export interface RecordedArm extends RecordedInputs {
  /** The history as it was when the study was planned. */
  hashes: FileHash[];
}

/** Plays the history once, and keeps what a study needs of the result. */
export async function runRecordedArm(arm: RecordedArm, signal: AbortSignal): Promise<RunSummary> {
  const { result, activity } = await runRecorded(arm, { signal });
  const changed = findChangedFile(arm.hashes, hashFiles(arm.files));
  if (changed !== undefined) {
    throw new InputError(
      `${changed} changed while the study ran, so its runs would not see the same history. ` +
        "Use a copy that no agent writes to, such as scan --save-scenario makes.",
    );
  }
  const falseEpisodes = result.episodes
    .filter(({ classification }) => classification === "false")
    .map(({ file, agent, diagnosis, from, to, alerts }) => ({ file, agent, diagnosis, from, to, alerts }));
  const files = [...activity.healthyTimeByFile_s()].map(([file, healthy_s]) => ({
    false_alarms: falseEpisodes.filter((episode) => episode.file === file).length,
    healthy_s,
  }));
  const all = result.warnings;
  const warnings = all.slice(0, MAX_WARNINGS);
  if (all.length > warnings.length) {
    warnings.push(
      `${result.scenario} has ${formatCount(all.length - warnings.length, "more warning")}, which run lists.`,
    );
  }
  const labels = result.incidents.map(({ label }) => label);
  return { ...summarizeRun(result), history: { labels, false_episodes: falseEpisodes, files, warnings } };
}
