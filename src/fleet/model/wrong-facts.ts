/** Something false that an agent believes. Work that builds on it is wrong, and the agent cannot tell. */
export interface WrongFact {
  readonly claim: string;
}

/** What one agent tells the next about a task. */
export interface Handoff {
  from: string;
  wrongFacts: WrongFact[];
}
