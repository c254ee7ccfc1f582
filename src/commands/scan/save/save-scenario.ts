// Saves a scan as a recorded scenario, with a copy of the history that is checked to give the same episodes.
import { rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { TempPath } from "../../../live/leftovers.js";
import { InputError } from "../../../protocol/errors.js";
import { playHistory } from "../../../run/history/play-history.js";
import type { WatchdogInputs } from "../../../run/history/watchdog-runner.js";
import { publishDraft, writeDraft, writeIfAbsent } from "../../../storage/atomic-write.js";
import { makeFolder } from "../../../storage/results-folder.js";
import type { HistoryFile } from "../../../telemetry/sources/files.js";
import type { HistoryAgent } from "../../../telemetry/sources/history-entry.js";
import type { ReadOptions } from "../../../telemetry/sources/read-history.js";
import { ORIGINAL_FILE_SEPARATOR } from "../../../telemetry/sources/saved-history.js";
import { formatDuration } from "../../../text/format.js";
import { startOf } from "../episodes.js";
import type { ExplainedEpisode, SavedScenario } from "../result.js";
import { type Destination, takenError } from "./check-flags.js";
import { compareEpisodes, describeDifferences, type Labels, toLabel } from "./labels.js";
import { findOnsets } from "./onsets.js";
import { Redactor, STILL_HELD } from "./redactor.js";
import { formatScenario } from "./scenario-file.js";
import { overlaps, type TimeSpan, TimeWindow } from "./time-window.js";
import { type CopyOptions, shortNames, writeCopy } from "./write-copy.js";

/** A signal may remember what came before the window. The copy starts earlier by each of these until it agrees. */
const LEAD_INS_S = [0, 15 * 60, 2 * 3600, Infinity];

interface SaveOptions extends Destination, ReadOptions {
  watchdog: WatchdogInputs;
  contextWindow?: number;
}

interface Copy {
  draft: TempPath;
  leadIn_s: number;
  labels: Labels;
}

export async function saveScenario(
  files: readonly HistoryFile[],
  episodes: readonly ExplainedEpisode[],
  options: SaveOptions,
): Promise<SavedScenario> {
  const { scenarioFile, historyFile, span, watchdog, contextWindow, signal } = options;
  const shortNameOf = shortNames(files);
  const onsets = await findOnsets(files, episodes, options);
  const originals = episodes.map((one) => toLabel(one, shortNameOf(one.file), onsets.get(one) ?? startOf(one)));
  const wanted = originals.filter((label) => overlaps(label, span));
  // An incident that lies partly in the window is saved whole, but that time of other agents is not.
  const spanOf = ({ file, name }: HistoryAgent, leadIn_s: number): TimeSpan => {
    const own = wanted.filter((label) => label.agent === name && label.file === shortNameOf(file));
    const spans = [span, ...own];
    return { from: Math.min(...spans.map(({ from }) => from)) - leadIn_s, to: Math.max(...spans.map(({ to }) => to)) };
  };
  const redactor = new Redactor(watchdog.watchdog.tripwires);
  const copying: CopyOptions = { ...options, path: historyFile, redactor, shortNameOf };

  makeFolder(dirname(scenarioFile));
  const drafts: TempPath[] = [];
  try {
    let best: Copy | undefined;
    let agents: ReadonlySet<number> | undefined;
    for (const leadIn_s of span.from === -Infinity ? [0] : LEAD_INS_S) {
      const draft = writeDraft(historyFile, "");
      drafts.push(draft);
      const window = new TimeWindow((agent) => spanOf(agent, leadIn_s), agents);
      await writeCopy(files, window, draft.path, copying);
      agents ??= window.kept;
      if (agents.size === 0) throw nothingToSave(span);
      const { byWatchdog } = await playHistory([{ path: draft.path, bytes: 0 }], [watchdog], { contextWindow, signal });
      const prefix = draft.path + ORIGINAL_FILE_SEPARATOR;
      const found = byWatchdog.flat().flatMap((agent) => agent.episodes);
      const copied = found.map((one) => toLabel(one, one.file.slice(prefix.length), startOf(one)));
      const copy = { draft, leadIn_s, labels: compareEpisodes(originals, wanted, copied) };
      if (best === undefined || differencesIn(copy) < differencesIn(best)) best = copy;
      if (differencesIn(best) === 0) break;
    }
    const { draft, leadIn_s, labels } = best as Copy;
    const bytes = statSync(draft.path).size;
    publish(draft, formatScenario(labels, { historyFile, contextWindow, watchdog: watchdog.watchdog.name }), options);
    const warnings = [...describeWidening(span, wanted, leadIn_s), ...describeDifferences(labels)];
    const incidents = labels.incidents.length;
    return { file: scenarioFile, history: historyFile, bytes, incidents, still_holds: STILL_HELD, warnings };
  } finally {
    for (const draft of drafts) draft.remove();
  }
}

const differencesIn = ({ labels }: Copy): number => labels.lost.length + labels.invented.length;

/** The scenario comes last, so that none names a history that is not there. */
function publish(draft: TempPath, scenario: string, { scenarioFile, historyFile }: Destination): void {
  if (!publishDraft(draft, historyFile)) throw takenError(historyFile);
  try {
    if (!writeIfAbsent(scenarioFile, scenario)) throw takenError(scenarioFile);
  } catch (error) {
    rmSync(historyFile, { force: true });
    throw error;
  }
}

function nothingToSave({ from, to }: TimeSpan): InputError {
  if (from === -Infinity && to === Infinity) return new InputError("These files hold no work, so nothing is saved.");
  return new InputError("No agent worked in the time that --from and --until give. Check their dates and time zones.");
}

function describeWidening(asked: TimeSpan, incidents: TimeSpan[], leadIn_s: number): string[] {
  const notes: string[] = [];
  if (incidents.some(({ from, to }) => from < asked.from || to > asked.to))
    notes.push("An incident lies partly outside the time that you gave, and is saved whole.");
  const earlier = leadIn_s === Infinity ? "where its sessions do" : `up to ${formatDuration(leadIn_s)} earlier`;
  if (leadIn_s > 0) notes.push(`The copy starts ${earlier}, because the watchdog's episodes depend on that time.`);
  return notes;
}
