import type { Call } from "../tools/call.js";
import type { TurnUsage } from "./turn-usage.js";

/** How a model ends its part in a task. */
export type Decision = { kind: "done" } | { kind: "give_up"; reason: string } | { kind: "hand_over"; to: string };

export interface Turn {
  usage: TurnUsage;
  calls: Call[];
  /** Whether the plan's step is done once the calls go through. */
  onPlan: boolean;
  /** How much longer its calls take than the plan's would. */
  fallbackDelay_s?: number;
  decision?: Decision;
  /** What steered the model to it. */
  bias?: Bias;
}

/** Something that a model has got into its head, and that steers it away from its plan. */
export interface Bias {
  /** From 0 to 1. A nudge dislodges it if this is no more than the fleet's `heeds_nudge`. */
  readonly strength: number;
  /** The turn that it makes the model take, or none to let the model go on. */
  steer(): Turn | undefined;
}
