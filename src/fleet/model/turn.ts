import type { Call } from "../tools/call.js";
import type { Effort } from "./turn-cost.js";

/** How a model ends its part in a task. */
export type Decision = { kind: "done" } | { kind: "give_up"; reason: string } | { kind: "hand_over"; to: string };

export interface Turn {
  effort: Effort;
  calls: Call[];
  /** Whether the plan's step is done once the calls go through. */
  onPlan: boolean;
  /** How much longer its calls take than the plan's would. */
  detour_s?: number;
  decision?: Decision;
  /** What steered the model to it. */
  notion?: Notion;
}

/** Something that a model has got into its head, and that steers it away from its plan. */
export interface Notion {
  /** From 0 to 1. A nudge dislodges it if this is no more than the fleet's `heeds_nudge`. */
  readonly grip: number;
  /** The turn that it makes the model take, or none to let the model go on. */
  steer(): Turn | undefined;
}
