// The scenario as it was played: with the faults that the host added, and as long as the exercise lasted.
import { createReadStream, createWriteStream, renameSync, rmSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { messageOf, RunError } from "../protocol/errors.js";
import type { RecordHeader } from "../protocol/record.js";

/** Replaces a record's first line, so that its score, its report and `oracle` go by what was played. */
export async function restateHeader(path: string, was: RecordHeader, played: RecordHeader): Promise<void> {
  const [before, after] = [was, played].map((header) => `${JSON.stringify(header)}\n`) as [string, string];
  const draft = `${path}.${process.pid}.part`;
  try {
    const output = createWriteStream(draft);
    output.write(after);
    await pipeline(createReadStream(path, { start: Buffer.byteLength(before) }), output);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new RunError(`Could not write ${path}: ${messageOf(error)}`);
  }
}
