import { checkOptions } from "../shared/library-options.js";
import { conductFor, gather, type Conduct, STUDY_OPTIONS, type StudyOptions } from "../../study/run-study.js";
import { headerOf, type Header } from "../../study/result-header.js";
import { measureRuns, type Measurement } from "../../study/measurement.js";
import { commandFor, namesOfSide, planStudy, seedsOf, sideOf, type Outline, type Study } from "../../study/plan.js";
import type { Runs } from "../../study/runs.js";

export type MeasureOptions = StudyOptions;

export interface MeasureResult extends Header<"measure"> {
  watchdog: string;
  fleet: string;
  simulated_s: number;
  scenarios: ({ scenario: string } & Measurement)[];
}

/** Runs each scenario on many seeds, and gives every figure with its 95% interval. */
export async function measure(
  scenarios: string | readonly string[],
  options: MeasureOptions = {},
): Promise<MeasureResult> {
  checkOptions("measure", options, STUDY_OPTIONS);
  const study = planMeasure(scenarios, options);
  return runMeasure(study, await conductFor(study, options));
}

export function planMeasure(scenarios: string | readonly string[], options: MeasureOptions): Study {
  const { watchdog, fleet, set = [], tags, seeds, firstSeed } = options;
  return planStudy({ command: "measure", scenarios, tags, sides: [{ watchdog, fleet, set }], seeds, firstSeed });
}

export async function runMeasure(study: Study, conduct: Conduct): Promise<MeasureResult> {
  const runs = await gather(study, conduct);
  const result = measureResult(study, runs);
  await conduct.folder?.finish(runs, result);
  return result;
}

export function measureResult(outline: Outline, runs: Runs): MeasureResult {
  const { plan } = outline;
  return {
    ...headerOf("measure", plan),
    ...namesOfSide(plan, 0),
    simulated_s: runs.simulated_s(),
    scenarios: plan.scenarios.map((scenario) => {
      const { arm } = sideOf(scenario, 0);
      const measurement = measureRuns(runs.of(arm, seedsOf(plan)), (seed) => commandFor(outline, arm, seed));
      return { scenario: scenario.inputs.scenario.name, ...measurement };
    }),
  };
}
