// The entry point of a worker thread. It runs one batch of seeds at a time, and accepts a stop request at any time.
import { InputError, messageOf, RunError } from "../protocol/errors.js";
import type { Inputs } from "../protocol/inputs.js";
import { runOnce } from "../run/run.js";
import { ShadowWatchdog } from "../run/shadow-watchdog.js";
import { DetectorHost } from "../watchdog/detectors/host.js";
import { detectorPathsOf } from "./detector-paths.js";
import type { Arm } from "./plan.js";
import { runRecordedArm } from "./recorded/run-arm.js";
import { summarizeRun, type RunSummary } from "./run-summary.js";

export interface Batch {
  /** Omitted when the inputs are the same as the previous batch's. */
  inputs?: Arm;
  /** Comes with `inputs`. These inputs get the same seeds, and share each run for which they can. */
  shadow?: Inputs;
  seeds: number[];
}

/** An error as plain data, because an error loses its class when it is sent between threads. */
export interface WorkerFailure {
  kind: "input" | "run" | "bug";
  message: string;
  seed?: number;
  /** The run that failed was the shadow's own. */
  inShadow?: boolean;
}

export interface BatchResult {
  runs: RunSummary[];
  shadowRuns?: RunSummary[];
  failure?: WorkerFailure;
}

const stopController = new AbortController();
let current: { inputs: Inputs; shadow?: Inputs; host: DetectorHost; watchdogKey: string } | undefined;
let runningBatch: Promise<unknown> = Promise.resolve();

export function runBatch(batch: Batch): Promise<BatchResult> {
  return (runningBatch = runSeeds(batch));
}

export async function stop(): Promise<WorkerFailure | undefined> {
  stopController.abort();
  await runningBatch;
  return current?.host.close().then(() => undefined, toFailure);
}

async function runSeeds(batch: Batch): Promise<BatchResult> {
  const runs: RunSummary[] = [];
  const shadowRuns: RunSummary[] = [];
  let seed: number | undefined;
  let inShadow = false;
  try {
    if (batch.inputs !== undefined && "hashes" in batch.inputs) {
      [seed] = batch.seeds;
      return { runs: [await runRecordedArm(batch.inputs, stopController.signal)] };
    }
    if (batch.inputs !== undefined) await switchInputs(batch.inputs, batch.shadow);
    const { inputs, shadow: shadowInputs, host } = current as NonNullable<typeof current>;
    const { signal } = stopController;
    for (seed of batch.seeds) {
      signal.throwIfAborted();
      const shadow = shadowInputs && new ShadowWatchdog(shadowInputs);
      runs.push(summarizeRun(await runOnce(inputs, seed, { host, signal, shadow })));
      if (shadow === undefined) continue;
      inShadow = true;
      shadowRuns.push(summarizeRun(shadow.result() ?? (await runOnce(shadow.inputs, seed, { host, signal }))));
      inShadow = false;
    }
    return { runs, shadowRuns };
  } catch (error) {
    return { runs, shadowRuns, failure: { ...toFailure(error), seed, inShadow } };
  }
}

/**
 * Keeps only one detector host, so that a sweep of a command detector does not leave a process running for each value.
 */
async function switchInputs(inputs: Inputs, shadow?: Inputs): Promise<void> {
  const watchdogKey = JSON.stringify([inputs.watchdog, detectorPathsOf(inputs)]);
  const reusedHost = current?.watchdogKey === watchdogKey ? current.host : undefined;
  if (reusedHost === undefined) await current?.host.close();
  current = { inputs, shadow, watchdogKey, host: reusedHost ?? new DetectorHost(inputs) };
}

function toFailure(error: unknown): WorkerFailure {
  if (error instanceof InputError) return { kind: "input", message: error.message };
  if (error instanceof RunError) return { kind: "run", message: error.message };
  return { kind: "bug", message: (error instanceof Error && error.stack) || messageOf(error) };
}
