import type { Turn } from "./model.js";

/** Something that a model has got into its head, and that steers it away from its plan. */
export interface Notion {
  /** From 0 to 1. A nudge dislodges it if this is no more than the fleet's `heeds_nudge`. */
  readonly grip: number;
  /** The turn that it makes the model take, or none to let the model go on. */
  steer(): Turn | undefined;
}

/** Something false that an agent takes for true. All that it builds on one is wrong, and looks right to it. */
export interface WrongFact {
  readonly claim: string;
}

/** What one agent tells the next about a task. */
export interface Handoff {
  from: string;
  wrongFacts: WrongFact[];
}
