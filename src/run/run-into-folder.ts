import { join } from "node:path";
import { RunError } from "../protocol/errors.js";
import type { Inputs } from "../protocol/inputs.js";
import type { RunResult } from "../protocol/result.js";
import { RECORD_FILE, RESULT_FILE } from "../storage/results-folder.js";
import { RecordFile } from "../storage/record-writer.js";
import { runOnce, type RunSetup } from "./run.js";
import { writeNewFile } from "../storage/atomic-write.js";

/** Writes the record as the run goes, and the result only if it finishes. */
export async function runIntoFolder(folder: string, inputs: Inputs, seed: number, setup: RunSetup): Promise<RunResult> {
  const path = join(folder, RECORD_FILE);
  const record = new RecordFile(path);
  let result: RunResult;
  try {
    result = await runOnce(inputs, seed, { ...setup, observers: [record, ...(setup.observers ?? [])] });
  } catch (error) {
    const kept = `The record so far is in ${path}`;
    if (setup.signal?.aborted === true) throw new RunError(kept);
    if (error instanceof RunError) error.message += `\n${kept}`;
    throw error;
  } finally {
    record.close();
  }
  writeNewFile(join(folder, RESULT_FILE), `${JSON.stringify(result, null, 2)}\n`);
  return result;
}
