import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { z } from "zod";
import { InputError, messageOf } from "../protocol/errors.js";
import { RECORD_VERSION, type RecordEvent, type RecordHeader } from "../protocol/record.js";
import { quote } from "../protocol/values.js";

const versioned = z.object({ kind: z.literal("record"), version: z.number() });

export interface Reader {
  add(event: RecordEvent): void;
  /** True once the rest of the record is of no use. */
  readonly done?: boolean;
}

/** Gives a stored record to a reader line by line. A last line that was only half written is left out. */
export async function readRecord<R extends Reader>(
  path: string,
  start: (header: RecordHeader) => R,
  signal?: AbortSignal,
): Promise<R> {
  const input = createReadStream(path);
  let reader: R | undefined;
  let lineNumber = 0;
  let torn: number | undefined;
  const damaged = (line: number, cause: string): InputError =>
    new InputError(`${path}:${line}: this line is damaged (${cause}). Copy the record again, or repeat the run.`);
  try {
    for await (const untrimmed of createInterface({ input, crlfDelay: Infinity })) {
      signal?.throwIfAborted();
      lineNumber++;
      const line = untrimmed.trim();
      if (line === "") continue;
      if (torn !== undefined) throw damaged(torn, "it is not JSON");
      const value = parse(line);
      if (reader === undefined) reader = start(checkHeader(path, value));
      else if (value === undefined) torn = lineNumber;
      else reader.add(value as RecordEvent);
      if (reader.done === true) break;
    }
  } catch (error) {
    if (error instanceof InputError || signal?.aborted === true) throw error;
    if (input.errored) throw new InputError(`Cannot read ${path}: ${messageOf(error)}`);
    throw damaged(lineNumber, quote(messageOf(error)));
  } finally {
    input.destroy();
  }
  if (reader === undefined) throw new InputError(`${path} is empty: the run ended before it began.`);
  return reader;
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function checkHeader(path: string, value: unknown): RecordHeader {
  const version = versioned.safeParse(value).data?.version;
  if (version === undefined)
    throw new InputError(`${path} is not a run's record: its first line is no record's header.`);
  if (version !== RECORD_VERSION) {
    throw new InputError(
      `${path} has version ${version}, and this fleet-chaos reads ${RECORD_VERSION}. Update fleet-chaos.`,
    );
  }
  return value as RecordHeader;
}
