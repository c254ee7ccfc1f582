import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { Piscina } from "piscina";
import { waitWithTimeout } from "../live/timeout.js";
import { PACKAGE_ROOT } from "../package.js";
import { InputError, messageOf, RunError } from "../protocol/errors.js";
import { commandFor, type Study } from "./plan.js";
import type { RunSummary } from "./run-summary.js";
import type { Batch, BatchResult, WorkerFailure } from "./worker.js";

/** Node cannot run TypeScript, so workers run the build even when this file is loaded from source. */
const WORKER_FILE = join(PACKAGE_ROOT, "dist", "study", "worker.js");
/** Long enough to make messaging overhead small, and short enough for the workers to finish at about the same time. */
const TARGET_BATCH_MS = 150;
const MAX_BATCH_SIZE = 100;
/** How long a worker gets to stop its detectors before it is terminated. */
const STOP_GRACE_MS = 3000;

/** Seeds of one arm that are still to run. */
export interface ArmJob {
  arm: number;
  seeds: number[];
}

interface PoolWork {
  study: Study;
  /** Workers take seeds from the first job that has any left. */
  queue: ArmJob[];
  signal: AbortSignal;
  onRuns(arm: number, runs: RunSummary[]): void;
}

/**
 * Runs until the queue is empty, a run fails or `signal` aborts. In each case it stops every worker and detector first.
 */
export async function runOnWorkers(count: number, work: PoolWork): Promise<void> {
  const failureController = new AbortController();
  const signal = AbortSignal.any([work.signal, failureController.signal]);
  setMaxListeners(0, signal);
  const fail = (error: unknown): void => failureController.abort(error);
  await Promise.all(Array.from({ length: count }, () => runWorker({ ...work, signal }, fail)));
  signal.throwIfAborted();
}

/** Each worker is a pool of its own, because its detectors live between batches and must be closed at the end. */
async function runWorker(work: PoolWork, fail: (error: unknown) => void): Promise<void> {
  const worker = new Piscina({
    filename: WORKER_FILE,
    minThreads: 1,
    maxThreads: 1,
    // A stop request must be able to run during a batch, and a detector's pipes must be read between batches.
    concurrentTasksPerWorker: 2,
    atomics: "disabled",
    execArgv: [],
    recordTiming: false,
    // Nearly all of a run's objects are garbage by its end, so a large young generation avoids most GC copying.
    resourceLimits: { maxYoungGenerationSizeMb: 96 },
  });
  worker.on("error", (error) => fail(new RunError(`A worker failed: ${messageOf(error)}`)));
  const batches = runBatches(worker, work).catch(fail);
  await new Promise<void>((resolve) => {
    if (work.signal.aborted) resolve();
    work.signal.addEventListener("abort", () => resolve(), { once: true });
    void batches.then(resolve);
  });
  const stopped = worker.run(undefined, { name: "stop" }).then((failure?: WorkerFailure) => {
    if (failure !== undefined) fail(toError(failure));
  }, fail);
  await (work.signal.aborted ? waitWithTimeout(stopped, STOP_GRACE_MS) : stopped);
  await worker.destroy();
  await batches;
}

async function runBatches(worker: Piscina, { study, queue, signal, onRuns }: PoolWork): Promise<void> {
  let lastArm: number | undefined;
  let size = 1;
  for (let job = queue[0]; job !== undefined && !signal.aborted; job = queue[0]) {
    const { arm } = job;
    const batch: Batch = { inputs: arm === lastArm ? undefined : study.arms[arm], seeds: [] };
    // A new arm may be far slower than the last, so it starts with one seed.
    batch.seeds = job.seeds.splice(0, arm === lastArm ? size : 1);
    if (job.seeds.length === 0) queue.shift();
    lastArm = arm;
    const started_ms = performance.now();
    const { runs, failure } = await worker.run(batch, { name: "runBatch" }).then(
      (result: BatchResult) => result,
      (error: unknown) => crashedWorkerResult(error, batch),
    );
    const targetSize = Math.round((TARGET_BATCH_MS * batch.seeds.length) / (performance.now() - started_ms));
    size = Math.max(1, Math.min(MAX_BATCH_SIZE, targetSize));
    if (runs.length > 0) onRuns(arm, runs);
    if (failure === undefined) continue;
    throw toError(failure, failure.seed === undefined ? undefined : commandFor(study, arm, failure.seed));
  }
}

function crashedWorkerResult(error: unknown, { seeds }: Batch): BatchResult {
  const where = seeds.length === 1 ? `seed ${seeds[0]}` : `one of seeds ${seeds.join(", ")}`;
  return {
    runs: [],
    failure: { kind: "run", message: `A worker failed in ${where}: ${messageOf(error)}`, seed: seeds[0] },
  };
}

function toError({ kind, message }: WorkerFailure, command?: string): Error {
  if (kind === "input") return new InputError(message);
  const cause = kind === "bug" ? `The simulator failed, which is a bug in fleet-chaos:\n${message}` : message;
  return new RunError(command === undefined ? cause : `${cause}\nRun it again with: ${command}`);
}
