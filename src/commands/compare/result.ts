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
import { judgeHistory, type HistoryComparison } from "./gate/history-checks.js";
import { NO_SEED } from "../../score/recorded/recorded-result.js";
import { measureHistory, type RecordedMeasurement } from "../../study/recorded/measurement.js";
import { formatCount } from "../../text/format.js";
import {
  allScenariosOf,
  commandFor,
  type PlannedHistory,
  namesOfSide,
  seedsOf,
  sideOf,
  type StudyDefinition,
  type StudyPlan,
} from "../../study/plan.js";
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
  /** Present only for a recorded scenario, whose verdict comes from these checks. */
  history?: HistoryComparison;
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
  const simulated = pairs.map((pair, position): ScenarioComparison => {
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
  const recorded = (plan.recorded ?? []).map((planned) => compareHistory(definition, runs, planned));
  const recordedPairs = (plan.recorded ?? []).map((planned) => pairOf(runs, [NO_SEED], planned, [BASELINE, CANDIDATE]));
  const scenarios = [...simulated, ...recorded];
  const pooled = pooledEffects(pairs);
  return {
    ...resultHeaderOf("compare", plan),
    baseline: namesOfSide(plan, BASELINE),
    candidate: namesOfSide(plan, CANDIDATE),
    verdict: recorded.some((scenario) => scenario.verdict === "fail") ? "fail" : verdict,
    summary: summarySentence({ overall, pooled, scenarios }),
    warnings: [
      ...warningsAbout(pairs),
      ...warnIfUntested([...pairs, ...recordedPairs]),
      ...recorded.flatMap(warningsAboutHistory),
    ],
    changes: candidateChanges(plan),
    simulated_s: runs.totalSimulated_s(),
    overall,
    pooled,
    scenarios,
  };
}

function compareHistory(definition: StudyDefinition, runs: FinishedRuns, planned: PlannedHistory): ScenarioComparison {
  const measureSide = (side: number): RecordedMeasurement => {
    const { arm } = sideOf(planned, side);
    return measureHistory(runs.getRecorded(arm), commandFor(definition, arm));
  };
  const [baseline, candidate] = [measureSide(BASELINE), measureSide(CANDIDATE)];
  const { verdict, metrics, history } = judgeHistory(baseline, candidate, definition.plan.margins as Margins);
  return {
    scenario: planned.inputs.scenario.name,
    verdict,
    metrics,
    most_different_seeds: [],
    baseline,
    candidate,
    history,
  };
}

/** How the candidate's inputs differ from the baseline's. A change that several scenarios share is listed once. */
export function candidateChanges(plan: StudyPlan): Change[] {
  const changes = allScenariosOf(plan).flatMap((scenario) => sideOf(scenario, CANDIDATE).changes);
  return [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()];
}

function warningsAbout(pairs: readonly (Pair & { name: string })[]): string[] {
  return pairs.flatMap(({ name, baseline, candidate }) =>
    [baseline, candidate].some((runs) => {
      const incidents = runs.flatMap((run) => run.incidents);
      return incidents.length > 0 && !incidents.some(wasInjected);
    })
      ? `In ${name}, a side had no fault injected in any run, so its times cannot be compared.`
      : [],
  );
}

function warnIfUntested(pairs: readonly Pair[]): string[] {
  if (pairs.every(({ baseline, candidate }) => baseline === candidate))
    return ["Both sides have the same inputs, so no change was tested."];
  return pairs.every(madeNoDifference)
    ? ["The change made no difference to any run. Check that one of these scenarios exercises it."]
    : [];
}

function warningsAboutHistory({ scenario, baseline, candidate }: ScenarioComparison): string[] {
  const { incidents = [], warnings = [] } = baseline.history ?? {};
  const missed = incidents.filter(
    ({ detect_s }, position) => detect_s === null && candidate.history?.incidents[position]?.detect_s === null,
  );
  const untested = `In ${scenario}, both sides miss ${formatCount(missed.length, "incident")}, which the gate cannot guard.`;
  return [...(missed.length > 0 ? [untested] : []), ...warnings];
}
