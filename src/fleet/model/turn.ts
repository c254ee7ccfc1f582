import type { Call, Tool } from "../tools/call.js";
import type { TurnUsage } from "./draw-turn-time-and-tokens.js";

/** How a model ends its part in a task. */
export type Decision = { kind: "done" } | { kind: "give_up" } | { kind: "hand_over"; to: string };

export const GIVE_UP: Decision = { kind: "give_up" };

export interface Turn {
  usage: TurnUsage;
  calls: Call[];
  /** Whether the plan's step is done once the calls go through. */
  onPlan: boolean;
  /** How much longer the calls take than the plan's would. */
  fallbackDelay_s?: number;
  decision?: Decision;
  /** The bias that caused this turn, if any. */
  bias?: Bias;
}

/** What a model takes its tools to be: they have other names or arguments, or one does the job of another. */
export type ToolBelief = (
  { kind: "unknown_tool" | "bad_arguments"; symbol: string } | { kind: "wrong_tool"; meant: Tool; used: Tool }
) & {
  /** Whether the model goes by it in this turn. */
  holds(): boolean;
};

/** A wrong idea that steers the model away from its plan. Faults put these into a session or a task. */
export interface Bias {
  /** From 0 to 1. A nudge removes the bias if this is no more than the fleet's `heeds_nudge`. */
  readonly strength: number;
  /** Returns the turn that the model takes instead of its plan's, or nothing to let it go on. */
  steer(): Turn | undefined;
  /** It changes the calls of whatever turn the model takes. */
  readonly tools?: ToolBelief;
}
