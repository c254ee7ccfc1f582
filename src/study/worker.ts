// What a worker thread does. It serves one batch at a time, and a request to stop at any time.
import { InputError, messageOf, RunError } from "../protocol/errors.js";
import type { Inputs } from "../protocol/inputs.js";
import { runOnce } from "../run/run.js";
import { DetectorHost } from "../watchdog/detectors/host.js";
import { placesOf } from "./detector-paths.js";
import { summarize, type RunSummary } from "./run-summary.js";

export interface Batch {
  /** Left out while they are those of the batch before. */
  inputs?: Inputs;
  seeds: number[];
}

/** An error loses its class on the way out of a worker. */
export interface Failure {
  kind: "input" | "run" | "bug";
  message: string;
  seed?: number;
}

export interface BatchResult {
  runs: RunSummary[];
  failure?: Failure;
}

const stopping = new AbortController();
let current: { inputs: Inputs; host: DetectorHost; watchdog: string } | undefined;
let underWay: Promise<unknown> = Promise.resolve();

export function runBatch(batch: Batch): Promise<BatchResult> {
  return (underWay = runSeeds(batch));
}

export async function stop(): Promise<Failure | undefined> {
  stopping.abort();
  await underWay;
  return current?.host.close().then(() => undefined, describe);
}

async function runSeeds(batch: Batch): Promise<BatchResult> {
  const runs: RunSummary[] = [];
  let seed: number | undefined;
  try {
    if (batch.inputs !== undefined) await switchTo(batch.inputs);
    const { inputs, host } = current as NonNullable<typeof current>;
    for (seed of batch.seeds) {
      stopping.signal.throwIfAborted();
      runs.push(summarize(await runOnce(inputs, seed, { host, signal: stopping.signal })));
    }
    return { runs };
  } catch (error) {
    return { runs, failure: { ...describe(error), seed } };
  }
}

/** One host at a time, so that a sweep of a command does not keep a process for each of its values. */
async function switchTo(inputs: Inputs): Promise<void> {
  const watchdog = JSON.stringify([inputs.watchdog, placesOf(inputs)]);
  const kept = current?.watchdog === watchdog ? current.host : undefined;
  if (kept === undefined) await current?.host.close();
  current = { inputs, watchdog, host: kept ?? new DetectorHost(inputs) };
}

function describe(error: unknown): Failure {
  if (error instanceof InputError) return { kind: "input", message: error.message };
  if (error instanceof RunError) return { kind: "run", message: error.message };
  return { kind: "bug", message: (error instanceof Error && error.stack) || messageOf(error) };
}
