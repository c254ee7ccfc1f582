import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { Piscina } from "piscina";
import { waitWithTimeout } from "../live/timeout.js";
import { PACKAGE_ROOT } from "../package.js";
import { InputError, messageOf, RunError } from "../protocol/errors.js";
import { commandFor, type Study } from "./plan.js";
import type { RunSummary } from "./run-summary.js";
import type { Batch, BatchResult, Failure } from "./worker.js";

/** Node runs no TypeScript, so workers run the build even where this file is loaded from its source. */
const WORKER_FILE = join(PACKAGE_ROOT, "dist", "study", "worker.js");
/** Long enough to make the messages cheap, and short enough for the workers to end together. */
const BATCH_MS = 150;
const LARGEST_BATCH = 100;
/** How long a worker gets to end its detectors before it is ended itself. */
const STOP_GRACE_MS = 3000;

/** Seeds of one arm that are still to run. */
export interface Job {
  arm: number;
  seeds: number[];
}

interface Work {
  study: Study;
  /** Workers take seeds from the first job that has any left. */
  queue: Job[];
  signal: AbortSignal;
  onRuns(arm: number, runs: RunSummary[]): void;
}

/** Ends with every worker and every detector gone: when all is done, at the first failure, or on `signal`. */
export async function runOnWorkers(count: number, work: Work): Promise<void> {
  const failing = new AbortController();
  const signal = AbortSignal.any([work.signal, failing.signal]);
  setMaxListeners(0, signal);
  const fail = (error: unknown): void => failing.abort(error);
  await Promise.all(Array.from({ length: count }, () => serve({ ...work, signal }, fail)));
  signal.throwIfAborted();
}

/** Each worker is a pool of its own, because its detectors live between batches and must be closed at the end. */
async function serve(work: Work, fail: (error: unknown) => void): Promise<void> {
  const worker = new Piscina({
    filename: WORKER_FILE,
    minThreads: 1,
    maxThreads: 1,
    // A request to stop must get in beside a batch, and a detector's pipes must be read between batches.
    concurrentTasksPerWorker: 2,
    atomics: "disabled",
    execArgv: [],
    recordTiming: false,
    // Nearly all that a run makes is dead by its end, so a roomy nursery spares most of the collector's copying.
    resourceLimits: { maxYoungGenerationSizeMb: 96 },
  });
  worker.on("error", (error) => fail(new RunError(`A worker failed: ${messageOf(error)}`)));
  const batches = runBatches(worker, work).catch(fail);
  await new Promise<void>((resolve) => {
    if (work.signal.aborted) resolve();
    work.signal.addEventListener("abort", () => resolve(), { once: true });
    void batches.then(resolve);
  });
  const stopped = worker.run(undefined, { name: "stop" }).then((failure?: Failure) => {
    if (failure !== undefined) fail(errorOf(failure));
  }, fail);
  await (work.signal.aborted ? waitWithTimeout(stopped, STOP_GRACE_MS) : stopped);
  await worker.destroy();
  await batches;
}

async function runBatches(worker: Piscina, { study, queue, signal, onRuns }: Work): Promise<void> {
  let lastArm: number | undefined;
  let size = 1;
  for (let job = queue[0]; job !== undefined && !signal.aborted; job = queue[0]) {
    const { arm } = job;
    const batch: Batch = { inputs: arm === lastArm ? undefined : study.arms[arm], seeds: [] };
    // Another arm may be far slower.
    batch.seeds = job.seeds.splice(0, arm === lastArm ? size : 1);
    if (job.seeds.length === 0) queue.shift();
    lastArm = arm;
    const started_ms = performance.now();
    const { runs, failure } = await worker.run(batch, { name: "runBatch" }).then(
      (result: BatchResult) => result,
      (error: unknown) => lostWorker(error, batch),
    );
    const fitting = Math.round((BATCH_MS * batch.seeds.length) / (performance.now() - started_ms));
    size = Math.max(1, Math.min(LARGEST_BATCH, fitting));
    if (runs.length > 0) onRuns(arm, runs);
    if (failure === undefined) continue;
    throw errorOf(failure, failure.seed === undefined ? undefined : commandFor(study, arm, failure.seed));
  }
}

function lostWorker(error: unknown, { seeds }: Batch): BatchResult {
  const where = seeds.length === 1 ? `seed ${seeds[0]}` : `one of seeds ${seeds.join(", ")}`;
  return {
    runs: [],
    failure: { kind: "run", message: `A worker failed in ${where}: ${messageOf(error)}`, seed: seeds[0] },
  };
}

function errorOf({ kind, message }: Failure, command?: string): Error {
  if (kind === "input") return new InputError(message);
  const cause = kind === "bug" ? `The simulator failed, which is a bug in fleet-chaos:\n${message}` : message;
  return new RunError(command === undefined ? cause : `${cause}\nRun it again with: ${command}`);
}
