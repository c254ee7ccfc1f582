import { join } from "node:path";
import { Piscina } from "piscina";
import { waitWithTimeout } from "../live/timeout.js";
import { PACKAGE_ROOT } from "../package.js";
import { InputError, messageOf, RunError } from "../protocol/errors.js";
import type { Inputs } from "../protocol/inputs.js";
import { sum } from "../score/statistics/tally.js";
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
  /** Another arm that needs the same seeds, and whose watchdog can shadow this one's. */
  shadowArm?: number;
  seeds: number[];
}

interface PoolWork {
  study: Study;
  /** Each queue is asked for once the one before it is done. Workers take seeds from its first job that has any left. */
  queues: Iterable<ArmJob[]>;
  signal: AbortSignal;
  onRuns(arm: number, runs: RunSummary[]): void;
}

/**
 * Runs until the last queue is empty, a run fails or `signal` aborts. In each case it stops every worker and detector
 * first. Workers live from one queue to the next, since a new one takes seconds to reach full speed.
 */
export async function runOnWorkers(maxWorkers: number, work: PoolWork): Promise<void> {
  const failureController = new AbortController();
  const signal = AbortSignal.any([work.signal, failureController.signal]);
  const fail = (error: unknown): void => failureController.abort(error);
  const workers: Piscina[] = [];
  const runQueues = async (): Promise<void> => {
    for (const queue of work.queues) {
      const seeds = sum(queue, (job) => job.seeds.length);
      while (workers.length < Math.min(maxWorkers, seeds) && !signal.aborted) workers.push(startWorker(fail));
      await Promise.all(workers.map((worker) => runBatches(worker, queue, { ...work, signal }).catch(fail)));
      if (signal.aborted) return;
    }
  };
  const running = runQueues().catch(fail);
  await new Promise<void>((resolve) => {
    if (signal.aborted) resolve();
    signal.addEventListener("abort", () => resolve(), { once: true });
    void running.then(resolve);
  });
  await Promise.all(workers.map((worker) => stopWorker(worker, signal, fail)));
  await running;
  signal.throwIfAborted();
}

/** Each worker is a pool of its own, because its detectors live between batches and must be closed at the end. */
function startWorker(fail: (error: unknown) => void): Piscina {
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
  return worker;
}

async function stopWorker(worker: Piscina, signal: AbortSignal, fail: (error: unknown) => void): Promise<void> {
  const stopped = worker.run(undefined, { name: "stop" }).then((failure?: WorkerFailure) => {
    if (failure !== undefined) fail(toError(failure));
  }, fail);
  await (signal.aborted ? waitWithTimeout(stopped, STOP_GRACE_MS) : stopped);
  await worker.destroy();
}

async function runBatches(worker: Piscina, queue: ArmJob[], { study, signal, onRuns }: PoolWork): Promise<void> {
  let lastJob: ArmJob | undefined;
  let size = 1;
  for (let job = queue[0]; job !== undefined && !signal.aborted; job = queue[0]) {
    const { arm, shadowArm = arm } = job;
    const shadow = shadowArm === arm ? undefined : (study.arms[shadowArm] as Inputs);
    // A new job may be far slower than the last, so it starts with one seed.
    const batch: Batch =
      job === lastJob
        ? { seeds: job.seeds.splice(0, size) }
        : { inputs: study.arms[arm], shadow, seeds: job.seeds.splice(0, 1) };
    if (job.seeds.length === 0) queue.shift();
    lastJob = job;
    const started_ms = performance.now();
    const {
      runs,
      shadowRuns = [],
      failure,
    } = await worker.run(batch, { name: "runBatch" }).then(
      (result: BatchResult) => result,
      (error: unknown) => crashedWorkerResult(error, batch),
    );
    const targetSize = Math.round((TARGET_BATCH_MS * batch.seeds.length) / (performance.now() - started_ms));
    size = Math.max(1, Math.min(MAX_BATCH_SIZE, targetSize));
    if (runs.length > 0) onRuns(arm, runs);
    if (shadowRuns.length > 0) onRuns(shadowArm, shadowRuns);
    if (failure === undefined) continue;
    const failedArm = failure.inShadow ? shadowArm : arm;
    throw toError(failure, failure.seed === undefined ? undefined : commandFor(study, failedArm, failure.seed));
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
