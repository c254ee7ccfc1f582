import { availableParallelism, totalmem } from "node:os";
import { MAX_WORKERS } from "./defaults.js";
import { checkInteger, type SeedOptions } from "./limits.js";
import { allScenariosOf, seedsOfArm, type Study } from "./plan.js";
import { FinishedRuns } from "./finished-runs.js";
import { openStudyFolder, type StudyFolder } from "./store/folder.js";
import { runOnWorkers, type ArmJob } from "./worker-pool.js";

/** Roughly the memory of one worker. Starting more workers than fit in memory would get the process killed. */
const WORKER_BYTES = 256 * 2 ** 20;

export interface StudyOptions extends SeedOptions {
  /** A built-in's name or a path. */
  watchdog?: string;
  fleet?: string;
  /** Each is `path=value`, with a path that starts with `scenario.`, `fleet.` or `watchdog.`. */
  set?: readonly string[];
  /** Keeps the scenarios that have any of these tags. With no scenario named, it chooses among all. */
  tags?: readonly string[];
  /** Defaults to one for each core. The result does not depend on it. */
  workers?: number;
  /** A folder for the result, and for resuming after an interruption. Without it nothing is written. */
  out?: string;
  /** Stops the study, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: StudyProgress) => void;
}

export const STUDY_OPTION_NAMES: (keyof StudyOptions)[] = [
  "watchdog",
  "fleet",
  "set",
  "tags",
  "seeds",
  "firstSeed",
  "workers",
  "out",
  "signal",
  "onProgress",
];

export interface StudyProgress {
  /** Runs finished, those of an earlier attempt included. */
  done: number;
  total: number;
}

export interface StudyExecution extends Pick<StudyOptions, "workers" | "signal" | "onProgress"> {
  folder?: StudyFolder;
}

/** For library calls, which write a folder only when `out` is given. */
export async function prepareExecution(study: Study, options: StudyOptions): Promise<StudyExecution> {
  const { workers, signal, onProgress, out } = options;
  if (workers !== undefined) checkInteger("The number of workers", workers, 1, MAX_WORKERS);
  return { workers, signal, onProgress, folder: out === undefined ? undefined : await openStudyFolder(study, out) };
}

/** Runs the given arms on the given seeds, skipping those that are already in `runs`. */
export async function runMissingSeeds(
  study: Study,
  execution: StudyExecution,
  {
    arms = [...study.arms.keys()],
    seedsOf = (arm: number): readonly number[] => seedsOfArm(study.plan, arm),
    runs = execution.folder?.runs ?? new FinishedRuns(),
  } = {},
): Promise<FinishedRuns> {
  const { workers = availableParallelism(), signal = new AbortController().signal, onProgress, folder } = execution;
  signal.throwIfAborted();
  const jobs = arms.map((arm): ArmJob => ({ arm, seeds: seedsOf(arm).filter((seed) => !runs.has(arm, seed)) }));
  const missing = jobs.reduce((count, job) => count + job.seeds.length, 0);
  const total = arms.reduce((count, arm) => count + seedsOf(arm).length, 0);
  let done = total - missing;
  onProgress?.({ done, total });
  await runOnWorkers(Math.min(workers, missing, Math.ceil(totalmem() / WORKER_BYTES)), {
    study,
    queue: orderJobs(study, jobs),
    signal,
    onRuns(arm, finished) {
      folder?.appendRuns(arm, finished);
      for (const run of finished) runs.add(arm, run);
      onProgress?.({ done: (done += finished.length), total });
    },
  });
  return runs;
}

/**
 * Groups jobs by side, so that a worker seldom has to load another watchdog's detectors. The last side is the
 * candidate, and goes first so that a broken detector fails the study at once.
 */
function orderJobs({ plan, arms }: Study, jobs: readonly ArmJob[]): ArmJob[] {
  const sides = new Map(allScenariosOf(plan).flatMap((scenario) => scenario.sides.map(({ arm }, side) => [arm, side])));
  const sideOf = ({ arm }: ArmJob): number => sides.get(arm) ?? 0;
  // History goes first, since a wrong label shows only when it is played.
  const isRecorded = ({ arm }: ArmJob): number => Number(arms[arm] !== undefined && "hashes" in arms[arm]);
  const recordedFirst = (one: ArmJob, other: ArmJob): number => isRecorded(other) - isRecorded(one);
  return jobs
    .filter(({ seeds }) => seeds.length > 0)
    .sort((one, other) => sideOf(other) - sideOf(one) || recordedFirst(one, other));
}
