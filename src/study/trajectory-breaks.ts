// How often a scenario's trajectory expectations break, and on which seeds.
import { inferShare } from "../score/statistics/counts.js";
import { toEstimate, type Estimate } from "../score/statistics/estimate.js";
import { perRun } from "./run-tallies.js";
import type { RunSummary } from "./run-summary.js";

/** The other seeds can be found in `runs.jsonl`. */
const MAX_LISTED_SEEDS = 1000;
const MAX_EXAMPLES = 3;

export interface BrokenRuns {
  broken_runs: number;
  broken_share: Estimate;
  /** The lowest seeds, up to `MAX_LISTED_SEEDS`. */
  seeds: number[];
}

export interface ExpectationBreaks extends BrokenRuns {
  expectation: string;
  examples: { seed: number; sentence: string; command: string }[];
}

/** The runs that broke any expectation, and the same for each expectation, in the scenario's order. */
export interface TrajectoryBreaks extends BrokenRuns {
  expectations: ExpectationBreaks[];
}

export function countTrajectoryBreaks(
  runs: readonly RunSummary[],
  commandFor: (seed: number) => string,
): TrajectoryBreaks | undefined {
  const expected = runs[0]?.trajectory;
  if (expected === undefined) return undefined;
  return {
    ...countBrokenRuns(runs, (run) => run.trajectory?.some(({ broken }) => broken) === true),
    expectations: expected.map(({ expectation }, position) => {
      const isBroken = (run: RunSummary): boolean => run.trajectory?.[position]?.broken === true;
      const examples = runs.filter(isBroken).slice(0, MAX_EXAMPLES);
      return {
        expectation,
        ...countBrokenRuns(runs, isBroken),
        examples: examples.map(({ seed, trajectory }) => ({
          seed,
          sentence: trajectory?.[position]?.sentence ?? "",
          command: commandFor(seed),
        })),
      };
    }),
  };
}

function countBrokenRuns(runs: readonly RunSummary[], isBroken: (run: RunSummary) => boolean): BrokenRuns {
  const broken = runs.filter(isBroken);
  return {
    broken_runs: broken.length,
    broken_share: toEstimate(inferShare(runs.map(perRun(isBroken)))),
    seeds: broken.slice(0, MAX_LISTED_SEEDS).map(({ seed }) => seed),
  };
}
