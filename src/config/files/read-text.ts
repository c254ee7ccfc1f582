import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { messageOf } from "../../protocol/errors.js";
import { LIMITS } from "../../protocol/limits.js";
import type { Problems } from "./problems.js";
import type { SourceLocation } from "./tree.js";

/** A pipe can be read only once, and a scenario is opened once to tell its kind and once to load it. */
const pipes = new Map<string, Buffer>();

export function readText(path: string, place: SourceLocation, problems: Problems): string | undefined {
  try {
    const bytes = readAtMost(path, LIMITS.file_bytes + 1);
    if (bytes.length <= LIMITS.file_bytes) return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    problems.addAt(
      place,
      `the file is larger than the limit of ${LIMITS.file_bytes / 2 ** 20} MiB; is it the right one?`,
    );
  } catch (error) {
    const causes: Record<string, string> = {
      ERR_ENCODING_INVALID_ENCODED_DATA: "the file is not UTF-8 text; save it as UTF-8",
      EISDIR: "this is a folder; name a file in it",
      ENOENT: "there is no such file; check the path",
    };
    const code = (error as NodeJS.ErrnoException).code ?? "";
    problems.addAt(place, causes[code] ?? `the file cannot be read: ${messageOf(error)}`);
  }
  return undefined;
}

/** `readFileSync` has no limit, and a pipe's size is not known before it is read. */
function readAtMost(path: string, bytes: number): Buffer {
  const piped = pipes.get(path);
  if (piped !== undefined) return piped;
  const buffer = Buffer.allocUnsafe(bytes);
  const file = openSync(path, "r");
  try {
    let length = 0;
    for (let read = -1; read !== 0 && length < bytes; length += read) {
      read = readSync(file, buffer, length, bytes - length, null);
    }
    if (fstatSync(file).isFIFO() || fstatSync(file).isSocket()) pipes.set(path, buffer.subarray(0, length));
    return buffer.subarray(0, length);
  } finally {
    closeSync(file);
  }
}
