// One moment under many fresh draws.
import { SIMULATOR_VERSION } from "../package.js";
import { type IncidentResult, type Outcome, RESULT_VERSION, type RunResult } from "../protocol/result.js";
import { inferShare } from "../score/statistics/counts.js";
import { type Estimate, toEstimate, within } from "../score/statistics/estimate.js";
import { inferMeanTime } from "../score/statistics/means.js";
import type { Change } from "../study/changes.js";
import { detectionTime, hadOnset, type IncidentTime, recoveryTime } from "../study/figures.js";
import type { ForkPlan, Replayer } from "./replayer.js";

const EXAMPLES = 10;
export const OUTCOMES: Outcome[] = ["recovered", "open", "no-effect", "not-injected"];

/** How often something happened among the forks. */
export interface Frequency {
  count: number;
  share: Estimate;
  /** The first forks in which it did, by the number that `--draws` takes. */
  draws: number[];
}

export interface ForkedIncident {
  fault: string;
  /** Null when the forks drew different agents. */
  agent: string | null;
  outcomes: Record<Outcome, Frequency>;
  /** Over the forks in which it had an onset, and counted as `measure` counts them. */
  mttd_s: Estimate;
  mttr_s: Estimate;
}

export interface ForksResult {
  kind: "forks";
  version: typeof RESULT_VERSION;
  simulator: string;
  scenario: string;
  seed: number;
  watchdog: string;
  fleet: string;
  from_s: number;
  changes: Change[];
  forks: number;
  failed: Frequency;
  trajectory: { expectation: string; broken: Frequency }[];
  incidents: ForkedIncident[];
}

type Kept = Pick<RunResult, "verdict" | "incidents"> & { broken: boolean[] };

export async function runForks(
  replayer: Replayer,
  plan: ForkPlan,
  forks: number,
  onProgress?: (done: number) => void,
): Promise<ForksResult> {
  const runs: Kept[] = [];
  let expectations: string[] = [];
  for (let draws = 1; draws <= forks; draws++) {
    const { verdict, incidents, trajectory = [] } = await replayer.fork(plan, { draws });
    runs.push({ verdict, incidents, broken: trajectory.map(({ broken }) => broken) });
    expectations = trajectory.map(({ expectation }) => expectation);
    // Lets a Ctrl-C in between short runs.
    await new Promise(setImmediate);
    onProgress?.(draws);
  }
  const { scenario, watchdog, fleet } = plan.inputs;
  return {
    kind: "forks",
    version: RESULT_VERSION,
    simulator: SIMULATOR_VERSION,
    scenario: scenario.name,
    seed: replayer.recording.header.seed,
    watchdog: watchdog.name,
    fleet: fleet.name,
    from_s: plan.from_s,
    changes: plan.changes,
    forks,
    failed: frequency(runs.map(({ verdict }) => verdict === "fail")),
    trajectory: expectations.map((expectation, position) => ({
      expectation,
      broken: frequency(runs.map(({ broken }) => broken[position] === true)),
    })),
    incidents: (runs[0]?.incidents ?? []).map((first, position) =>
      summarise(first, runs.flatMap(({ incidents }) => incidents[position] ?? []), scenario.horizon),
    ),
  };
}

function frequency(happened: boolean[]): Frequency {
  const draws = happened.flatMap((did, position) => (did ? position + 1 : []));
  const share = toEstimate(inferShare(happened.map((did) => ({ amount: Number(did), base: 1 }))));
  return { count: draws.length, share, draws: draws.slice(0, EXAMPLES) };
}

function summarise({ fault, agent }: IncidentResult, all: IncidentResult[], horizon_s: number): ForkedIncident {
  const mean = (time: IncidentTime): Estimate => {
    const tallies = all.filter(hadOnset).map((incident) => ({ amount: time(incident, horizon_s), base: 1 }));
    return toEstimate(within(0, horizon_s, inferMeanTime(tallies, horizon_s)));
  };
  const outcomes = OUTCOMES.map((outcome) => [outcome, frequency(all.map((each) => each.outcome === outcome))]);
  return {
    fault,
    agent: all.every((each) => each.agent === agent) ? agent : null,
    outcomes: Object.fromEntries(outcomes) as ForkedIncident["outcomes"],
    mttd_s: mean(detectionTime),
    mttr_s: mean(recoveryTime),
  };
}
