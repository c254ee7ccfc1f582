import { wasInjected } from "../../study/run-tallies.js";
import { type PlannedScenario, sideOf } from "../../study/plan.js";
import type { FinishedRuns } from "../../study/finished-runs.js";
import type { IncidentSummary, RunSummary } from "../../study/run-summary.js";

/** One scenario's runs on both sides, seed by seed. Sides with equal inputs share one array. */
export interface Pair {
  baseline: readonly RunSummary[];
  candidate: readonly RunSummary[];
  /** `healthy-day` has too few seeds for the usual tests, and takes no part in any figure over all scenarios. */
  isHealthyDay?: boolean;
}

/** The runs of two of a scenario's sides, which are given by position. */
export function pairOf(
  runs: FinishedRuns,
  seeds: readonly number[],
  scenario: Pick<PlannedScenario, "sides" | "seeds">,
  sides: [number, number],
): Pair {
  const [before, after] = [sideOf(scenario, sides[0]).arm, sideOf(scenario, sides[1]).arm];
  const baseline = runs.get(before, seeds);
  const candidate = after === before ? baseline : runs.get(after, seeds);
  return { baseline, candidate, isHealthyDay: scenario.seeds !== undefined };
}

/** For figures over several scenarios: only the seeds that all have run, so that one that ran longer weighs no more. */
export function onCommonSeeds(all: readonly Pair[]): Pair[] {
  const pairs = all.filter(({ isHealthyDay }) => !isHealthyDay);
  const count = Math.min(...pairs.map(({ baseline }) => baseline.length));
  return pairs.map((pair) => {
    const baseline = pair.baseline.slice(0, count);
    return { baseline, candidate: pair.candidate === pair.baseline ? baseline : pair.candidate.slice(0, count) };
  });
}

const PREVENTED = {
  outcome: "no-effect",
  detect_s: null,
  diagnosed: false,
  recover_s: null,
  recovered_by: null,
} as const;

/**
 * Pads both sides to the same incidents. A fault that spreads makes more incidents on one side. The other prevented
 * them, and gets them as `no-effect`. Without this, many short incidents would lower a mean, and containing the fault
 * would look like a loss.
 */
export function withPreventedIncidents(pair: Pair): Pair {
  if (pair.baseline === pair.candidate || pair.isHealthyDay) return pair;
  const filled = (runs: readonly RunSummary[], others: readonly RunSummary[]): RunSummary[] =>
    runs.map((run, position) => {
      // A side on which the fault was never injected has prevented nothing.
      if (!run.incidents.some(wasInjected)) return run;
      const further = others[position]?.incidents.slice(run.incidents.length) ?? [];
      const prevented = further
        .filter(wasInjected)
        .map(({ fault }): IncidentSummary => ({ fault, diagnoses: [], ...PREVENTED }));
      return prevented.length === 0 ? run : { ...run, incidents: [...run.incidents, ...prevented] };
    });
  return { baseline: filled(pair.baseline, pair.candidate), candidate: filled(pair.candidate, pair.baseline) };
}

export function madeNoDifference({ baseline, candidate }: Pair): boolean {
  return baseline.every((run, position) => run.fingerprint === candidate[position]?.fingerprint);
}
