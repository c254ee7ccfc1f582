import type { Agent } from "../../fleet/agent/agent.js";
import type { WrongFact } from "../../fleet/model/wrong-facts.js";
import { vocabulary } from "../../fleet/tools/fake-names.js";
import { callAt, processOf } from "./agent-state.js";
import type { Cause, FaultMode, FaultTarget } from "../fault.js";

/** A wrong fact is both in the session and in the memory that the next session starts from. */
export const WRONG_FACT_CURES: FaultMode["cures"] = [
  ["clear_memory", "context_reset"],
  ["clear_memory", "restart"],
];

/** Makes the agent note down something false. */
export function addWrongFact<Options>({ agent, random }: FaultTarget<Options>): WrongFact {
  const fact = { claim: `nothing uses ${random.pick(vocabulary().symbols)} any more` };
  processOf(agent).session.context.wrongFacts.add(fact);
  agent.memory.wrongFacts.add(fact);
  return fact;
}

/** Present for as long as the agent believes the fact. It takes effect at the first edit that relies on it. */
export function wrongFactCause(agent: Agent, fact: WrongFact, detail: string): Cause {
  const inSession = (): Set<WrongFact> | undefined => agent.process?.session.context.wrongFacts;
  return {
    detail,
    isPresent: () => agent.memory.wrongFacts.has(fact) || inSession()?.has(fact) === true,
    hasDamage: () => agent.workspace.flawed,
    takesEffect: (event) => callAt({ agent }, event)?.purpose === "edit" && inSession()?.has(fact) === true,
    remove() {
      agent.memory.wrongFacts.delete(fact);
      inSession()?.delete(fact);
    },
  };
}
