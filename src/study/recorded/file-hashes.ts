// A study must see the same history from its first run to its last, across shards and interruptions.
import { createHash } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import type { ScenarioFile } from "../../config/scenario/recorded.js";
import { InputError, messageOf } from "../../protocol/errors.js";

const CHUNK_BYTES = 1 << 20;

export interface FileHash {
  name: string;
  sha256: string;
}

export function hashFiles(files: readonly ScenarioFile[]): FileHash[] {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  return files.map(({ name, path }) => {
    const hash = createHash("sha256");
    let file: number | undefined;
    try {
      file = openSync(path, "r");
      for (let read; (read = readSync(file, buffer)) > 0;) hash.update(buffer.subarray(0, read));
    } catch (error) {
      throw new InputError(`Could not read ${path}: ${messageOf(error)}`);
    } finally {
      if (file !== undefined) closeSync(file);
    }
    return { name, sha256: hash.digest("hex") };
  });
}

/** The name of a file that was changed, added or removed, if any was. */
export function findChangedFile(before: readonly FileHash[], after: readonly FileHash[]): string | undefined {
  const firstOnlyIn = (one: readonly FileHash[], other: readonly FileHash[]): string | undefined => {
    const known = new Set(other.map(({ name, sha256 }) => sha256 + name));
    return one.find(({ name, sha256 }) => !known.has(sha256 + name))?.name;
  };
  return firstOnlyIn(after, before) ?? firstOnlyIn(before, after);
}
