import type { Action, ArgsOf } from "../../protocol/control.js";
import type { Routine } from "../../sim/coroutine.js";

/** What the `remedy` event will say. */
export interface RemedyOutcome {
  result: "applied" | "refused";
  message: string;
}

export const applied = (message: string): RemedyOutcome => ({ result: "applied", message });
export const refused = (message: string): RemedyOutcome => ({ result: "refused", message });

export const NOT_RESPONDING = refused("The agent is not responding");
export const NO_STORE = refused("The task records cannot be reached");

export type RemedyEffect<Target, A extends Action> = (
  target: Target,
  args: ArgsOf<A>,
) => RemedyOutcome | Routine<RemedyOutcome>;
