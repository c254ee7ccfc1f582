import type { Agent } from "../../fleet/agent/agent.js";
import type { WrongFact } from "../../fleet/model/facts.js";
import { vocabulary } from "../../fleet/tools/fake-names.js";
import { callAt, processOf } from "./opportunities.js";
import type { Cause, Mode, Site } from "../fault.js";

/** A wrong fact is both in the session and in the memory that the next session starts from. */
export const BELIEF_CURES: Mode["cures"] = [
  ["clear_memory", "context_reset"],
  ["clear_memory", "restart"],
];

/** Makes the agent note down something false. */
export function mislead<Options>({ agent, chance }: Site<Options>): WrongFact {
  const fact = { claim: `nothing uses ${chance.pick(vocabulary.symbols)} any more` };
  processOf(agent).session.context.wrongFacts.add(fact);
  agent.memory.wrongFacts.add(fact);
  return fact;
}

/** Holds for as long as the agent believes the fact, and strikes at the first edit that rests on it. */
export function belief(agent: Agent, fact: WrongFact, detail: string): Cause {
  const inSession = (): Set<WrongFact> | undefined => agent.process?.session.context.wrongFacts;
  return {
    detail,
    present: () => agent.memory.wrongFacts.has(fact) || inSession()?.has(fact) === true,
    damaged: () => agent.workspace.flawed,
    strikes: (moment) => callAt({ agent }, moment)?.purpose === "edit" && inSession()?.has(fact) === true,
    lift() {
      agent.memory.wrongFacts.delete(fact);
      inSession()?.delete(fact);
    },
  };
}
