import { RESULT_VERSION } from "../protocol/result.js";
import type { Plan } from "./plan.js";

/** How every study's result starts. */
export interface Header<Kind extends string> {
  kind: Kind;
  version: typeof RESULT_VERSION;
  simulator: string;
  first_seed: number;
  seeds: number;
}

export function headerOf<Kind extends string>(kind: Kind, { simulator, first_seed, seeds }: Plan): Header<Kind> {
  return { kind, version: RESULT_VERSION, simulator, first_seed, seeds };
}
