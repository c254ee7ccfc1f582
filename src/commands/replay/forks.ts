// Forks a run many times from the same point, each time with fresh random draws, and aggregates the results.
import { SIMULATOR_VERSION } from "../../package.js";
import { type IncidentResult, type Outcome, OUTCOMES, RESULT_VERSION, type RunResult } from "../../protocol/result.js";
import { inferShare } from "../../score/statistics/counts.js";
import { type Estimate, toEstimate, clampBounds } from "../../score/statistics/estimate.js";
import { inferMeanTime } from "../../score/statistics/means.js";
import type { Change } from "../../config/diff.js";
import { detectionTime, hadOnset, type IncidentTime, recoveryTime } from "../../study/run-tallies.js";
import type { ForkPlan, Replayer } from "./replayer.js";

const MAX_EXAMPLE_DRAWS = 10;

/** How often something happened among the forks. */
export interface ForkFrequency {
  count: number;
  share: Estimate;
  /** The first few forks in which it happened, as numbers for `--draws`. */
  draws: number[];
}

export interface ForkedIncident {
  fault: string;
  agent: string;
  /** A fork in which the fault never reached this agent counts as `not-injected`. */
  outcomes: Record<Outcome, ForkFrequency>;
  /** Over the forks in which it had an onset, and counted as `measure` counts them. */
  mttd_s: Estimate;
  mttr_s: Estimate;
}

export interface ForksResult extends Pick<
  RunResult,
  "version" | "simulator" | "scenario" | "seed" | "watchdog" | "fleet"
> {
  kind: "forks";
  from_s: number;
  changes: Change[];
  forks: number;
  failed: ForkFrequency;
  trajectory: { expectation: string; broken: ForkFrequency }[];
  incidents: ForkedIncident[];
}

type ForkSummary = Pick<RunResult, "verdict" | "incidents"> & { broken: boolean[] };

export async function runForks(
  replayer: Replayer,
  plan: ForkPlan,
  forks: number,
  onProgress?: (done: number) => void,
): Promise<ForksResult> {
  const runs: ForkSummary[] = [];
  let expectations: string[] = [];
  for (let draws = 1; draws <= forks; draws++) {
    const { verdict, incidents, trajectory = [] } = await replayer.fork(plan, { draws });
    runs.push({ verdict, incidents, broken: trajectory.map(({ broken }) => broken) });
    expectations = trajectory.map(({ expectation }) => expectation);
    // Yield to the event loop, so that Ctrl-C is handled between short runs.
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
    failed: countFrequency(runs.map(({ verdict }) => verdict === "fail")),
    trajectory: expectations.map((expectation, position) => ({
      expectation,
      broken: countFrequency(runs.map(({ broken }) => broken[position] === true)),
    })),
    incidents: groupIncidents(runs).map((perFork) => summariseIncident(perFork, scenario.horizon)),
  };
}

/**
 * For each incident, its result in every fork.
 * A fault that spreads, or that a fork adds, may miss an agent in some forks.
 */
function groupIncidents(runs: ForkSummary[]): (IncidentResult | undefined)[][] {
  const byName = new Map<string, (IncidentResult | undefined)[]>();
  runs.forEach(({ incidents }, fork) => {
    for (const [name, incident] of nameIncidents(incidents)) {
      const perFork = byName.get(name) ?? runs.map((): IncidentResult | undefined => undefined);
      perFork[fork] = incident;
      byName.set(name, perFork);
    }
  });
  return [...byName.values()];
}

/** Gives each incident a name that is the same in every fork of a run. */
export function nameIncidents(incidents: IncidentResult[]): [string, IncidentResult][] {
  const seen = new Map<string, number>();
  return incidents.map((incident) => {
    const name = `${incident.fault} on ${incident.agent}`;
    const nth = (seen.get(name) ?? 0) + 1;
    seen.set(name, nth);
    return [nth === 1 ? name : `${name} (${nth})`, incident];
  });
}

function countFrequency(happened: boolean[]): ForkFrequency {
  const draws = happened.flatMap((did, position) => (did ? position + 1 : []));
  const share = toEstimate(inferShare(happened.map((did) => ({ amount: Number(did), base: 1 }))));
  return { count: draws.length, share, draws: draws.slice(0, MAX_EXAMPLE_DRAWS) };
}

function summariseIncident(perFork: (IncidentResult | undefined)[], horizon_s: number): ForkedIncident {
  const planned = perFork.filter((incident) => incident !== undefined);
  const { fault, agent } = planned[0] as IncidentResult;
  const mean = (time: IncidentTime): Estimate => {
    const tallies = planned.filter(hadOnset).map((incident) => ({ amount: time(incident, horizon_s), base: 1 }));
    return toEstimate(clampBounds(0, horizon_s, inferMeanTime(tallies, horizon_s)));
  };
  const outcomes = OUTCOMES.map((outcome) => [
    outcome,
    countFrequency(perFork.map((each) => (each?.outcome ?? "not-injected") === outcome)),
  ]);
  return {
    fault,
    agent,
    outcomes: Object.fromEntries(outcomes) as ForkedIncident["outcomes"],
    mttd_s: mean(detectionTime),
    mttr_s: mean(recoveryTime),
  };
}
