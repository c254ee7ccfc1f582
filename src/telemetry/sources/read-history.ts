import { InputError } from "../../protocol/errors.js";
import type { Item } from "./history-entry.js";
import { FileReading, UNFINISHED } from "./file-reader.js";
import { type Found, LineReader } from "./files.js";
import type { Reading } from "./read-summary.js";
import { SeenIds } from "./id-set.js";

export interface ReadOptions {
  signal?: AbortSignal;
  /** The bytes read so far. */
  onProgress?: (bytes: number) => void;
}

/** Streams the files' agents to `take`, a chunk at a time, and counts what they hold. */
export async function readHistory(
  files: readonly Found[],
  take: (items: readonly Item[]) => void | Promise<void>,
  { signal, onProgress }: ReadOptions = {},
): Promise<Reading> {
  const reading: Reading = {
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
  };
  const [lines, seen] = [new LineReader(), new SeenIds()];
  const items: Item[] = [];
  const handOver = async (): Promise<void> => {
    signal?.throwIfAborted();
    for (const item of items) count(item, reading);
    await take(items);
    items.length = 0;
  };
  let readBytes = 0;
  for (const { path } of files) {
    const file = new FileReading(path, items, seen);
    for await (const bytes of lines.read(path, (text, ended) => file.read(text, ended))) {
      await handOver();
      onProgress?.((readBytes += bytes));
      if (file.hopeless) break;
    }
    file.end();
    await handOver();
    if (file.otherKind !== undefined) {
      reading.other_files.push({ file: path, kind: file.otherKind });
      continue;
    }
    reading.files++;
    reading.skipped.push(...file.skipped.values());
  }
  for (const { lines } of reading.skipped) reading.skipped_lines += lines;
  reading.active_s = Math.round(reading.active_s);
  reading.subagent_active_s = Math.round(reading.subagent_active_s);
  const unusable =
    reading.turns + reading.tool_calls === 0 && reading.skipped.some(({ cause }) => cause !== UNFINISHED);
  if (reading.files === 0 || unusable) throw nothingToRead(reading);
  return reading;
}

function count(item: Item, reading: Reading): void {
  if ("ended" in item) return;
  if (item.agent.subagent) reading.subagent_active_s += item.worked_s;
  else reading.active_s += item.worked_s;
  const type = item.step?.event_type;
  if (type === "turn") reading.turns++;
  else if (type === "tool_call") reading.tool_calls++;
  else if (type === "compaction") reading.compactions++;
  else if (item.step?.is_error === true) reading.tool_errors++;
}

function nothingToRead({ other_files, skipped }: Reading): InputError {
  const named = [
    ...other_files.map(({ file, kind }) => `${file} is ${kind}.`),
    ...skipped.map(({ file, first_line, cause }) => `${file}:${first_line} ${cause}.`),
  ]
    .slice(0, 10)
    .map((line) => line.replace(/\p{Cc}/gu, "?"));
  return new InputError([...named, "Give Claude Code transcripts, or a JSON Lines log of step events."].join("\n"));
}
