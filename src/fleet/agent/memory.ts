import type { WrongFact } from "../model/wrong-facts.js";
import type { OutOfMemory } from "./out-of-memory.js";

/** Notes that are too large for the process that loads them. */
export interface OversizedNotes {
  /** Draws how long a process lasts once it has begun to load them. */
  fillHeapIn_s(): number;
  ending: OutOfMemory;
}

/** The notes that an agent keeps on its volume. Every new session starts from them. */
export class Memory {
  /** Correct notes change nothing in the model, so only wrong ones are kept. */
  readonly wrongFacts = new Set<WrongFact>();
  readonly oversized = new Set<OversizedNotes>();
  /** The restricted tools that the agent has been refused. */
  readonly refused = new Set<string>();
  /** The task that the last snapshot of a session knew. */
  snapshotOf: string | undefined;

  clear(): void {
    this.wrongFacts.clear();
    this.oversized.clear();
    this.snapshotOf = undefined;
  }
}
