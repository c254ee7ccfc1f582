import type { WrongFact } from "../model/facts.js";

/** What an agent has noted down on its volume. Every new session starts from it. */
export class Memory {
  /** Only the wrong ones among its notes change what it does. */
  readonly wrongFacts = new Set<WrongFact>();
  /** The task that the last snapshot of a session knew. */
  snapshotOf: string | undefined;

  clear(): void {
    this.wrongFacts.clear();
    this.snapshotOf = undefined;
  }
}
