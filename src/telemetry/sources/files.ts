// Finds history files, and reads them line by line.
import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "../../protocol/limits.js";
import { expandHome } from "../../text/home-path.js";
import { InputError, messageOf } from "../../protocol/errors.js";

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 10;

export interface HistoryFile {
  path: string;
  bytes: number;
}

/** Lists the given files and the .jsonl files under the given folders, without duplicates and in a fixed order. */
export function findFiles(paths: readonly string[]): HistoryFile[] {
  const files: HistoryFile[] = [];
  const visited = new Set<string>();
  const visit = (path: string, isExplicit: boolean): void => {
    const stats = statsOf(path);
    if (stats === undefined && isExplicit) throw new InputError(`There is no file or folder ${path}.`);
    if (
      stats === undefined ||
      !(isExplicit || stats.isDirectory() || (stats.isFile() && /\.(jsonl|ndjson)$/i.test(path)))
    )
      return;
    const realPath = stats.isFile() || stats.isDirectory() ? realpathSync.native(path) : path;
    if (visited.has(realPath)) return;
    visited.add(realPath);
    if (!stats.isDirectory()) files.push({ path, bytes: stats.size });
    else for (const name of readdirSync(path).sort()) visit(join(path, name), false);
  };
  try {
    for (const path of paths) visit(expandHome(path), true);
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`Could not read the transcripts: ${messageOf(error)}`);
  }
  if (files.length === 0) {
    throw new InputError(
      `There is no .jsonl file in ${paths.join(", ")}. Claude Code keeps its own in ~/.claude/projects.`,
    );
  }
  return files;
}

/** Undefined for a broken or circular symbolic link. */
function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ELOOP") return undefined;
    throw error;
  }
}

/** `text` is undefined for a line over the size limit. `hasLineBreak` can be false only for the last line. */
export type OnLine = (text: string | undefined, hasLineBreak: boolean) => void;

/** Reads files one after another through one buffer. */
export class LineReader {
  private readonly buffer = Buffer.allocUnsafe(CHUNK_BYTES);

  /** Yields the size of each chunk once `onLine` has had its lines. */
  async *read(path: string, onLine: OnLine): AsyncGenerator<number> {
    const throwReadError = (error: unknown): never => {
      throw new InputError(`Could not read ${path}: ${messageOf(error)}`);
    };
    const file = await open(path).catch(throwReadError);
    let pieces: Buffer[] = [];
    let pendingBytes = 0;
    const finishLine = (rest: Buffer, hasLineBreak: boolean): void => {
      const fits = pendingBytes + rest.length <= LIMITS.line_bytes;
      const text = fits ? Buffer.concat([...pieces, rest]).toString() : undefined;
      [pieces, pendingBytes] = [[], 0];
      onLine(text, hasLineBreak);
    };
    try {
      for (;;) {
        const { bytesRead } = await file.read(this.buffer, 0, CHUNK_BYTES, null).catch(throwReadError);
        const chunk = this.buffer.subarray(0, bytesRead);
        let start = 0;
        for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
          if (pendingBytes > 0) finishLine(chunk.subarray(start, end), true);
          else onLine(chunk.toString("utf8", start, end), true);
        }
        pendingBytes += bytesRead - start;
        if (pendingBytes > LIMITS.line_bytes) pieces = [];
        else if (start < bytesRead) pieces.push(Buffer.from(chunk.subarray(start)));
        if (bytesRead === 0) return pendingBytes > 0 ? finishLine(chunk, false) : undefined;
        yield bytesRead;
      }
    } finally {
      await file.close();
    }
  }
}
