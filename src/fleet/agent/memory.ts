import type { WrongFact } from "../model/wrong-facts.js";

/** The notes that an agent keeps on its volume. Every new session starts from them. */
export class Memory {
  /** Correct notes change nothing in the model, so only wrong ones are kept. */
  readonly wrongFacts = new Set<WrongFact>();
  /** The restricted tools that the agent has been refused. */
  readonly refused = new Set<string>();
  /** The task that the last snapshot of a session knew. */
  snapshotOf: string | undefined;

  clear(): void {
    this.wrongFacts.clear();
    this.snapshotOf = undefined;
  }
}
