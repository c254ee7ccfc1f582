import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "../../protocol/limits.js";
import { expandHome } from "../../text/home-path.js";
import { InputError, messageOf } from "../../protocol/errors.js";

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 10;

export interface Found {
  path: string;
  bytes: number;
}

/** Each file that is named, and each .jsonl file under a folder that is named, once and in a fixed order. */
export function findFiles(paths: readonly string[]): Found[] {
  const found: Found[] = [];
  const visited = new Set<string>();
  const visit = (path: string, named: boolean): void => {
    const stats = statsOf(path);
    if (stats === undefined && named) throw new InputError(`There is no file or folder ${path}.`);
    if (stats === undefined || !(named || stats.isDirectory() || (stats.isFile() && /\.(jsonl|ndjson)$/i.test(path))))
      return;
    const real = stats.isFile() || stats.isDirectory() ? realpathSync.native(path) : path;
    if (visited.has(real)) return;
    visited.add(real);
    if (!stats.isDirectory()) found.push({ path, bytes: stats.size });
    else for (const name of readdirSync(path).sort()) visit(join(path, name), false);
  };
  try {
    for (const path of paths) visit(expandHome(path), true);
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`Could not read the transcripts: ${messageOf(error)}`);
  }
  if (found.length === 0) {
    throw new InputError(
      `There is no .jsonl file in ${paths.join(", ")}. Claude Code keeps its own in ~/.claude/projects.`,
    );
  }
  return found;
}

/** Undefined for a link that leads nowhere, or back to itself. */
function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ELOOP") return undefined;
    throw error;
  }
}

/** `text` is undefined for a line over the limit, and `ended` false for a last line with no line break. */
export type OnLine = (text: string | undefined, ended: boolean) => void;

/** Reads files one after another through one buffer. */
export class LineReader {
  private readonly buffer = Buffer.allocUnsafe(CHUNK_BYTES);

  /** Yields the size of each chunk once `onLine` has had its lines. */
  async *read(path: string, onLine: OnLine): AsyncGenerator<number> {
    const refuse = (error: unknown): never => {
      throw new InputError(`Could not read ${path}: ${messageOf(error)}`);
    };
    const file = await open(path).catch(refuse);
    let pieces: Buffer[] = [];
    let heldBytes = 0;
    const finish = (rest: Buffer, ended: boolean): void => {
      const fits = heldBytes + rest.length <= LIMITS.line_bytes;
      const text = fits ? Buffer.concat([...pieces, rest]).toString() : undefined;
      [pieces, heldBytes] = [[], 0];
      onLine(text, ended);
    };
    try {
      for (;;) {
        const { bytesRead } = await file.read(this.buffer, 0, CHUNK_BYTES, null).catch(refuse);
        const chunk = this.buffer.subarray(0, bytesRead);
        let start = 0;
        for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
          if (heldBytes > 0) finish(chunk.subarray(start, end), true);
          else onLine(chunk.toString("utf8", start, end), true);
        }
        heldBytes += bytesRead - start;
        if (heldBytes > LIMITS.line_bytes) pieces = [];
        else if (start < bytesRead) pieces.push(Buffer.from(chunk.subarray(start)));
        if (bytesRead === 0) return heldBytes > 0 ? finish(chunk, false) : undefined;
        yield bytesRead;
      }
    } finally {
      await file.close();
    }
  }
}
