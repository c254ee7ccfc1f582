import { availableParallelism, totalmem } from "node:os";
import type { Inputs } from "../protocol/inputs.js";
import { canShadow } from "../run/shadow-watchdog.js";
import { sum } from "../score/statistics/tally.js";
import { MAX_WORKERS } from "./defaults.js";
import { checkInteger, type SeedOptions } from "./limits.js";
import { allScenariosOf, seedsOfArm, type Study } from "./plan.js";
import { FinishedRuns } from "./finished-runs.js";
import { openStudyFolder, type StudyFolder } from "./store/folder.js";
import { runOnWorkers, type ArmJob } from "./worker-pool.js";

/** Roughly the memory of one worker. Starting more workers than fit in memory would get the process killed. */
const WORKER_BYTES = 256 * 2 ** 20;

export interface StudyOptions extends Pick<SeedOptions, "seeds"> {
  /** Defaults to 1. With `random` it is drawn, and the result has it as `first_seed`. */
  firstSeed?: number | "random";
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
  /** A comparison that may stop early raises it each time it goes on to more seeds. */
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

/** The seeds that each arm must have run by the end of a round. */
export type Round = (arm: number) => readonly number[];

/**
 * Runs each round's seeds, skipping those that are already in `runs`. A round is asked for once the one before it is
 * done, so it may depend on those runs. By default there is one, with every seed of the plan.
 */
export async function runMissingSeeds(
  study: Study,
  execution: StudyExecution,
  {
    rounds = [(arm) => seedsOfArm(study.plan, arm)],
    runs = execution.folder?.runs ?? new FinishedRuns(),
  }: { rounds?: Iterable<Round>; runs?: FinishedRuns } = {},
): Promise<FinishedRuns> {
  const { workers = availableParallelism(), signal = new AbortController().signal, onProgress, folder } = execution;
  signal.throwIfAborted();
  const arms = [...study.arms.keys()];
  let [done, total] = [0, 0];
  function* queues(): Generator<ArmJob[]> {
    let isResumed = true;
    for (const seedsOf of rounds) {
      const jobs = arms.map((arm): ArmJob => ({ arm, seeds: seedsOf(arm).filter((seed) => !runs.has(arm, seed)) }));
      total = sum(arms, (arm) => seedsOf(arm).length);
      done = total - sum(jobs, ({ seeds }) => seeds.length);
      // An earlier attempt may have finished several rounds.
      if (done === total) continue;
      isResumed = false;
      onProgress?.({ done, total });
      yield orderJobs(study, withShadows(study, jobs));
    }
    if (isResumed) onProgress?.({ done, total });
  }
  await runOnWorkers(Math.min(workers, Math.ceil(totalmem() / WORKER_BYTES)), {
    study,
    queues: queues(),
    signal,
    onRuns(arm, finished) {
      folder?.appendRuns(arm, finished);
      for (const run of finished) runs.add(arm, run);
      onProgress?.({ done: (done += finished.length), total });
    },
  });
  return runs;
}

/** Lets a comparison's candidate shadow the baseline, on the seeds that both still need. `jobs` are in order of arm. */
function withShadows({ plan, arms }: Study, jobs: readonly ArmJob[]): ArmJob[] {
  if (plan.command !== "compare") return [...jobs];
  const shared = plan.scenarios.flatMap(({ sides }): ArmJob[] => {
    const [baseline, candidate] = sides.map(({ arm }) => jobs[arm]) as [ArmJob, ArmJob];
    if (baseline === candidate || !canShadow(arms[baseline.arm] as Inputs, arms[candidate.arm] as Inputs)) return [];
    const needed = new Set(candidate.seeds);
    const both = new Set(baseline.seeds.filter((seed) => needed.has(seed)));
    for (const job of [baseline, candidate]) job.seeds = job.seeds.filter((seed) => !both.has(seed));
    return [{ arm: baseline.arm, shadowArm: candidate.arm, seeds: [...both] }];
  });
  return [...jobs, ...shared];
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
