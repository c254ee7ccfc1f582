// Writes the part of a history that lies in a span of time, without its text.
import { open } from "node:fs/promises";
import { basename } from "node:path";
import { cannotWrite } from "../../../storage/atomic-write.js";
import type { HistoryFile } from "../../../telemetry/sources/files.js";
import type { HistoryAgent, HistoryItem } from "../../../telemetry/sources/history-entry.js";
import { readHistory, type ReadOptions } from "../../../telemetry/sources/read-history.js";
import { originalFileOf, SavedHistoryWriter } from "../../../telemetry/sources/saved-history.js";
import { redactCredentials } from "../../../telemetry/tool-calls/credentials.js";
import type { Redactor } from "./redactor.js";
import type { TimeWindow } from "./time-window.js";

export interface CopyOptions extends ReadOptions {
  /** The copy's final path, for messages. */
  path: string;
  redactor: Redactor;
  shortNameOf(file: string): string;
}

export async function writeCopy(
  files: readonly HistoryFile[],
  window: TimeWindow,
  draft: string,
  options: CopyOptions,
): Promise<void> {
  const throwWriteError = (error: unknown): never => {
    throw cannotWrite(options.path, error);
  };
  const writer = new SavedHistoryWriter();
  const renamed = new WeakMap<HistoryAgent, HistoryAgent>();
  const rename = (agent: HistoryAgent): HistoryAgent => {
    if (!renamed.has(agent))
      renamed.set(agent, { ...agent, file: options.shortNameOf(agent.file), name: redactCredentials(agent.name) });
    return renamed.get(agent) as HistoryAgent;
  };
  const linesOf = (item: HistoryItem): string => {
    if ("ended" in item) return writer.linesOf({ ended: rename(item.ended) });
    return writer.linesOf(options.redactor.redact({ ...item, agent: rename(item.agent) }));
  };

  const file = await open(draft, "w").catch(throwWriteError);
  const write = (text: string): Promise<void> => file.appendFile(text).catch(throwWriteError);
  try {
    await write(writer.header);
    await readHistory(
      files,
      (items) => write(items.flatMap((item) => window.add(item).map(linesOf)).join("")),
      options,
    );
    await file.sync().catch(throwWriteError);
  } finally {
    await file.close();
  }
}

/** Names each file by the shortest end of its path that no other has, since the folders above may be private. */
export function shortNames(files: readonly HistoryFile[]): (file: string) => string {
  const endsOf = (path: string): string[] =>
    path.split(/[\\/]/).map((_part, index, parts) => parts.slice(-1 - index).join("/"));
  const counts = new Map<string, number>();
  for (const end of files.flatMap(({ path }) => endsOf(path))) counts.set(end, (counts.get(end) ?? 0) + 1);
  const paths = new Set(files.map(({ path }) => path));
  return (file) => {
    if (paths.has(file)) return endsOf(file).find((end) => counts.get(end) === 1) ?? file;
    // An agent of an earlier copy keeps its name.
    return originalFileOf(file) ?? basename(file);
  };
}
