import type { Verdict } from "../../protocol/result.js";
import type { Change } from "../../config/diff.js";
import { pooledEffects, type Effects } from "./pooled-effects.js";
import { wasInjected } from "../../study/run-tallies.js";
import { judge, worstVerdict, type MetricComparisons } from "./gate/verdicts.js";
import type { Margins } from "../../study/metrics.js";
import { mostDifferentSeeds, type DifferentSeed } from "./gate/most-different-seeds.js";
import { summarySentence } from "./gate/summary-sentence.js";
import { resultHeaderOf, type StudyResultHeader } from "../../study/result-header.js";
import { measureRuns, type Measurement } from "../../study/measurement.js";
import { madeNoDifference, type Pair, pairOf } from "./paired-runs.js";
import { commandFor, namesOfSide, seedsOf, sideOf, type StudyDefinition, type StudyPlan } from "../../study/plan.js";
import type { FinishedRuns } from "../../study/finished-runs.js";

export const BASELINE = 0;
export const CANDIDATE = 1;

export interface ScenarioComparison {
  scenario: string;
  verdict: Verdict;
  /** A scenario without incidents has no `mttd_s`, `mttr_s` or `new_misses`, and few have `broken_trajectories`. */
  metrics: MetricComparisons;
  most_different_seeds: (DifferentSeed & { baseline_command: string; candidate_command: string })[];
  /** Each side as `measure` gives it. */
  baseline: Measurement;
  candidate: Measurement;
}

export interface CompareResult extends StudyResultHeader<"compare"> {
  baseline: { watchdog: string; fleet: string };
  candidate: { watchdog: string; fleet: string };
  verdict: Verdict;
  /** What got better and what got worse, in one sentence. */
  summary: string;
  warnings: string[];
  /** From the baseline's inputs to the candidate's. */
  changes: Change[];
  simulated_s: number;
  /** The metrics whose margins hold over all scenarios together. */
  overall: MetricComparisons;
  /** Recovery time and lost work over all scenarios together. They take no part in the verdict. */
  pooled: Effects;
  scenarios: ScenarioComparison[];
}

export function compareResult(definition: StudyDefinition, runs: FinishedRuns): CompareResult {
  const { plan } = definition;
  const seeds = seedsOf(plan);
  const pairs = plan.scenarios.map((planned) => ({
    name: planned.inputs.scenario.name,
    planned,
    ...pairOf(runs, seeds, planned, [BASELINE, CANDIDATE]),
  }));
  const { verdict, overall, scenarios: judged } = judge(pairs, plan.margins as Margins);
  const scenarios = pairs.map((pair, position): ScenarioComparison => {
    const metrics = judged[position] as MetricComparisons;
    const before = (seed: number): string => commandFor(definition, sideOf(pair.planned, BASELINE).arm, seed);
    const after = (seed: number): string => commandFor(definition, sideOf(pair.planned, CANDIDATE).arm, seed);
    return {
      scenario: pair.name,
      verdict: worstVerdict([metrics]),
      metrics,
      most_different_seeds: mostDifferentSeeds(pair, metrics).map((found) => ({
        ...found,
        baseline_command: before(found.seed),
        candidate_command: after(found.seed),
      })),
      baseline: measureRuns(pair.baseline, before),
      candidate: measureRuns(pair.candidate, after),
    };
  });
  const pooled = pooledEffects(pairs);
  return {
    ...resultHeaderOf("compare", plan),
    baseline: namesOfSide(plan, BASELINE),
    candidate: namesOfSide(plan, CANDIDATE),
    verdict,
    summary: summarySentence({ overall, pooled, scenarios }),
    warnings: warningsAbout(pairs),
    changes: candidateChanges(plan),
    simulated_s: runs.totalSimulated_s(),
    overall,
    pooled,
    scenarios,
  };
}

/** How the candidate's inputs differ from the baseline's. A change that several scenarios share is listed once. */
export function candidateChanges({ scenarios }: StudyPlan): Change[] {
  const changes = scenarios.flatMap((scenario) => sideOf(scenario, CANDIDATE).changes);
  return [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()];
}

function warningsAbout(pairs: readonly (Pair & { name: string })[]): string[] {
  const warnings = pairs.flatMap(({ name, baseline, candidate }) =>
    [baseline, candidate].some((runs) => {
      const incidents = runs.flatMap((run) => run.incidents);
      return incidents.length > 0 && !incidents.some(wasInjected);
    })
      ? `In ${name}, a side had no fault injected in any run, so its times cannot be compared.`
      : [],
  );
  if (pairs.every(({ baseline, candidate }) => baseline === candidate)) {
    warnings.push("Both sides have the same inputs, so no change was tested.");
  } else if (pairs.every(madeNoDifference)) {
    warnings.push("The change made no difference to any run. Check that one of these scenarios exercises it.");
  }
  return warnings;
}
