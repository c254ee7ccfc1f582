// How often a scenario's trajectory expectations break, and on which seeds.
import { inferShare } from "../score/statistics/counts.js";
import { toEstimate, type Estimate } from "../score/statistics/estimate.js";
import { perRun } from "./figures.js";
import type { RunSummary } from "./run-summary.js";

/** `runs.jsonl` has the rest. */
const SEEDS_KEPT = 1000;
const EXAMPLES = 3;

export interface Breaks {
  broken_runs: number;
  broken_share: Estimate;
  /** The lowest, up to `SEEDS_KEPT`. */
  seeds: number[];
}

export interface ExpectationBreaks extends Breaks {
  expectation: string;
  examples: { seed: number; sentence: string; command: string }[];
}

/** The runs that broke any expectation, and then each in the scenario's order. */
export interface TrajectoryBreaks extends Breaks {
  expectations: ExpectationBreaks[];
}

export function trajectoryBreaks(
  runs: readonly RunSummary[],
  commandFor: (seed: number) => string,
): TrajectoryBreaks | undefined {
  const expected = runs[0]?.trajectory;
  if (expected === undefined) return undefined;
  return {
    ...breaksOf(runs, (run) => run.trajectory?.some(({ broken }) => broken) === true),
    expectations: expected.map(({ expectation }, position) => {
      const broke = (run: RunSummary): boolean => run.trajectory?.[position]?.broken === true;
      const examples = runs.filter(broke).slice(0, EXAMPLES);
      return {
        expectation,
        ...breaksOf(runs, broke),
        examples: examples.map(({ seed, trajectory }) => ({
          seed,
          sentence: trajectory?.[position]?.sentence ?? "",
          command: commandFor(seed),
        })),
      };
    }),
  };
}

function breaksOf(runs: readonly RunSummary[], broke: (run: RunSummary) => boolean): Breaks {
  const broken = runs.filter(broke);
  return {
    broken_runs: broken.length,
    broken_share: toEstimate(inferShare(runs.map(perRun(broke)))),
    seeds: broken.slice(0, SEEDS_KEPT).map(({ seed }) => seed),
  };
}
