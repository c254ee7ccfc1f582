// Compares a run's events, as they happen, with a stored record.
import { closeSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { isDeepStrictEqual } from "node:util";
import type { RecordEvent } from "../../protocol/record.js";
import type { RunObserver } from "../../run/run.js";

/** The first line in which two records differ. Null stands for a record that has ended. */
export interface RecordDifference {
  line: number;
  /** The earlier of the two lines' times. */
  t: number;
  recorded: string | null;
  replayed: string | null;
}

export class RecordComparer implements RunObserver {
  matchingEvents = 0;
  private difference: RecordDifference | undefined;
  private readonly lines: Generator<[number, string]>;
  private lineNumber = 1;

  constructor(path: string) {
    this.lines = readLines(path);
  }

  onHeader(): void {
    this.lines.next();
  }

  onEvent(event: RecordEvent): void {
    if (this.difference === undefined) this.compare(JSON.stringify(event));
  }

  /** Closes the file, so call it even if the run fails. */
  close(): RecordDifference | undefined {
    if (this.difference === undefined) this.compare(null);
    this.lines.return(undefined);
    return this.difference;
  }

  private compare(replayed: string | null): void {
    const next = this.lines.next();
    const [line, recorded] = next.done ? [this.lineNumber + 1, null] : next.value;
    this.lineNumber = line;
    // Another tool may have reformatted the record's JSON or reordered its keys.
    if (recorded === replayed || (replayed !== null && isDeepStrictEqual(parseEvent(recorded), parseEvent(replayed)))) {
      if (replayed !== null) this.matchingEvents++;
      return;
    }
    const times = [recorded, replayed].flatMap((text) => parseEvent(text)?.t ?? []);
    this.difference = { line, t: times.length === 0 ? 0 : Math.min(...times), recorded, replayed };
  }
}

function parseEvent(line: string | null): RecordEvent | undefined {
  try {
    return line === null ? undefined : (JSON.parse(line) as RecordEvent);
  } catch {
    return undefined;
  }
}

/** Yields each non-blank line with its number. It is synchronous because a run's observers are. */
function* readLines(path: string): Generator<[number, string]> {
  const file = openSync(path, "r");
  const [chunk, decoder] = [Buffer.allocUnsafe(1 << 16), new StringDecoder()];
  let [number, rest] = [0, ""];
  try {
    for (let bytesRead = -1; bytesRead !== 0;) {
      bytesRead = readSync(file, chunk);
      const lines = (rest + (bytesRead === 0 ? "\n" : decoder.write(chunk.subarray(0, bytesRead)))).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        number++;
        if (line.trim() !== "") yield [number, line.trim()];
      }
    }
  } finally {
    closeSync(file);
  }
}
