// Comparisons of real runs without worker threads, which are slow to start. Runs with the same inputs are shared.
import { type CompareOptions, planCompare } from "../../../src/commands/compare/compare.js";
import { compareResult } from "../../../src/commands/compare/result.js";
import type { Inputs } from "../../../src/protocol/inputs.js";
import { runOnce } from "../../../src/run/run.js";
import { FinishedRuns } from "../../../src/study/finished-runs.js";
import { digestOf, seedsOf } from "../../../src/study/plan.js";
import { type RunSummary, summarizeRun } from "../../../src/study/run-summary.js";

const finished = new Map<string, RunSummary>();

/** Leaves out `healthy-day`, which would take longer than all the rest. */
export async function compareInProcess(scenarios: string | string[], options: CompareOptions, margins: string[] = []) {
  const study = planCompare(scenarios, options, margins);
  study.plan.scenarios = study.plan.scenarios.filter(({ inputs }) => inputs.scenario.name !== "healthy-day");
  const runs = new FinishedRuns();
  for (const { arm } of study.plan.scenarios.flatMap(({ sides }) => sides)) {
    const inputs = study.arms[arm] as Inputs;
    const digest = digestOf(inputs);
    for (const seed of seedsOf(study.plan)) {
      const key = `${digest} ${seed}`;
      if (!finished.has(key)) finished.set(key, summarizeRun(await runOnce(inputs, seed)));
      runs.add(arm, finished.get(key)!);
    }
  }
  return compareResult(study, runs);
}
