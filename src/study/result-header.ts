import { RESULT_VERSION } from "../protocol/result.js";
import type { StudyPlan } from "./plan.js";

/** The first keys of every study's result. */
export interface StudyResultHeader<Kind extends string> {
  kind: Kind;
  version: typeof RESULT_VERSION;
  simulator: string;
  first_seed: number;
  seeds: number;
}

export function resultHeaderOf<Kind extends string>(
  kind: Kind,
  { simulator, first_seed, seeds }: StudyPlan,
): StudyResultHeader<Kind> {
  return { kind, version: RESULT_VERSION, simulator, first_seed, seeds };
}
