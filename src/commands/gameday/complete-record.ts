// Rewrites a record's header to the scenario as played: with the faults that the host added, and the real duration.
import { closeSync, openSync, readSync } from "node:fs";
import type { EndEvent, RecordHeader } from "../../protocol/record.js";
import { replaceFile } from "../../storage/atomic-write.js";

const CHUNK_BYTES = 1 << 20;

const toJsonLine = (value: object): string => `${JSON.stringify(value)}\n`;

/** Replaces the header and appends the end event, so that the score, the report and `oracle` use what was played. */
export function completeRecord(path: string, original: RecordHeader, played: RecordHeader, end: EndEvent): void {
  function* chunks(): Generator<string | Uint8Array> {
    yield toJsonLine(played);
    yield* readBytesFrom(path, Buffer.byteLength(toJsonLine(original)));
    yield toJsonLine(end);
  }
  replaceFile(path, chunks());
}

function* readBytesFrom(path: string, position: number): Generator<Uint8Array> {
  const [file, chunk] = [openSync(path, "r"), Buffer.alloc(CHUNK_BYTES)];
  try {
    for (let length; (length = readSync(file, chunk, { position })) > 0; position += length)
      yield chunk.subarray(0, length);
  } finally {
    closeSync(file);
  }
}
