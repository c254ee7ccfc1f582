/** Something false that an agent takes for true. All that it builds on one is wrong, and looks right to it. */
export interface WrongFact {
  readonly claim: string;
}

/** What one agent tells the next about a task. */
export interface Handoff {
  from: string;
  wrongFacts: WrongFact[];
}
