import { RESULT_VERSION } from "../protocol/result.js";
import type { StudyPlan } from "./plan.js";

/** The first keys of every study's result. */
export interface StudyResultHeader<Kind extends string> {
  kind: Kind;
  version: typeof RESULT_VERSION;
  simulator: string;
  first_seed: number;
  /** 0 if every scenario is a recorded one. */
  seeds: number;
  /** The names of the recorded scenarios, if there are any. */
  recorded?: string[];
}

export function resultHeaderOf<Kind extends string>(
  kind: Kind,
  { simulator, first_seed, seeds, recorded }: StudyPlan,
): StudyResultHeader<Kind> {
  const names = recorded && { recorded: recorded.map(({ inputs }) => inputs.scenario.name) };
  return { kind, version: RESULT_VERSION, simulator, first_seed, seeds, ...names };
}
