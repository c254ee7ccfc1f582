import { InputError } from "../../protocol/errors.js";
import type { HistoryItem } from "./history-entry.js";
import { HistoryFileReader, UNFINISHED_LINE } from "./detect-format.js";
import { type HistoryFile, LineReader } from "./files.js";
import type { ReadSummary } from "./read-summary.js";
import { SeenIds } from "./seen-ids.js";

export interface ReadOptions {
  signal?: AbortSignal;
  /** The bytes read so far. */
  onProgress?: (bytes: number) => void;
}

/** Streams the files' entries to `onItems`, a chunk at a time, and returns a summary of what was read. */
export async function readHistory(
  files: readonly HistoryFile[],
  onItems: (items: readonly HistoryItem[]) => void | Promise<void>,
  { signal, onProgress }: ReadOptions = {},
): Promise<ReadSummary> {
  const summary: ReadSummary = {
    files: 0,
    skipped_lines: 0,
    turns: 0,
    tool_calls: 0,
    tool_errors: 0,
    compactions: 0,
    active_s: 0,
    subagent_active_s: 0,
    skipped: [],
    other_files: [],
    warnings: [],
  };
  const [lines, seen] = [new LineReader(), new SeenIds()];
  const items: HistoryItem[] = [];
  const flush = async (): Promise<void> => {
    signal?.throwIfAborted();
    for (const item of items) addToSummary(item, summary);
    await onItems(items);
    items.length = 0;
  };
  let readBytes = 0;
  for (const { path } of files) {
    const file = new HistoryFileReader(path, items, seen);
    for await (const bytes of lines.read(path, (text, ended) => file.read(text, ended))) {
      await flush();
      onProgress?.((readBytes += bytes));
      if (file.hasGivenUp) break;
    }
    file.end();
    await flush();
    if (file.otherKind !== undefined) {
      summary.other_files.push({ file: path, kind: file.otherKind });
      continue;
    }
    summary.files++;
    summary.skipped.push(...file.skipped.values());
    summary.warnings.push(...file.warnings.texts);
  }
  for (const { lines } of summary.skipped) summary.skipped_lines += lines;
  summary.active_s = Math.round(summary.active_s);
  summary.subagent_active_s = Math.round(summary.subagent_active_s);
  const unusable =
    summary.turns + summary.tool_calls === 0 && summary.skipped.some(({ cause }) => cause !== UNFINISHED_LINE);
  if (summary.files === 0 || unusable) throw nothingToReadError(summary);
  return summary;
}

function addToSummary(item: HistoryItem, summary: ReadSummary): void {
  if ("ended" in item) return;
  if (item.agent.subagent) summary.subagent_active_s += item.worked_s;
  else summary.active_s += item.worked_s;
  const type = item.step?.event_type;
  if (type === "turn") summary.turns++;
  else if (type === "tool_call") summary.tool_calls++;
  else if (type === "compaction") summary.compactions++;
  else if (item.step?.is_error === true) summary.tool_errors++;
}

function nothingToReadError({ other_files, skipped }: ReadSummary): InputError {
  const problems = [
    ...other_files.map(({ file, kind }) => `${file} is ${kind}.`),
    ...skipped.map(({ file, first_line, cause }) => `${file}:${first_line} ${cause}.`),
  ]
    .slice(0, 10)
    .map((line) => line.replace(/\p{Cc}/gu, "?"));
  return new InputError([...problems, "Give Claude Code transcripts, or a JSON Lines log of step events."].join("\n"));
}
