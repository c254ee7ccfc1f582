// The scenario as it was played: with the faults that the host added, and as long as the exercise lasted.
import { closeSync, openSync, readSync } from "node:fs";
import type { EndEvent, RecordHeader } from "../../protocol/record.js";
import { replaceFile } from "../../storage/atomic-write.js";

const PIECE_BYTES = 1 << 20;

const lineOf = (value: object): string => `${JSON.stringify(value)}\n`;

/** Gives a record its last line and a new first one, so that its score, its report and `oracle` go by what was played. */
export function completeRecord(path: string, was: RecordHeader, played: RecordHeader, end: EndEvent): void {
  function* pieces(): Generator<string | Uint8Array> {
    yield lineOf(played);
    yield* bytesFrom(path, Buffer.byteLength(lineOf(was)));
    yield lineOf(end);
  }
  replaceFile(path, pieces());
}

function* bytesFrom(path: string, position: number): Generator<Uint8Array> {
  const [file, piece] = [openSync(path, "r"), Buffer.alloc(PIECE_BYTES)];
  try {
    for (let length; (length = readSync(file, piece, { position })) > 0; position += length)
      yield piece.subarray(0, length);
  } finally {
    closeSync(file);
  }
}
