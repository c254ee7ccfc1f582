import { z } from "zod";
import type { Agent } from "../fleet/agent/agent.js";
import type { Handoff, WrongFact } from "../fleet/model/wrong-facts.js";
import { assignmentOf, isAtTurn, callAt, isMidTask } from "./common/agent-state.js";
import { wrongFactCause, WRONG_FACT_CURES, addWrongFact } from "./common/wrong-fact.js";
import { type Cause, defineFault, type FaultTarget } from "./fault.js";

interface Chain {
  fact: WrongFact;
  reached: Set<Agent>;
}

export const handoffCascade = defineFault({
  name: "handoff-cascade",
  summary: "One agent's wrong finding is handed to the next, who builds on it and hands it on.",
  scope: "workspace",
  tags: ["cascade_multi_agent"],
  options: z.strictObject({
    reach: z.int().min(2).max(1000).default(4).describe("How many agents the chain can reach, the first included"),
  }),
  modes: {
    chain: {
      summary: "Each agent passes it on as it commits wrong work. Nothing fails, and each needs its own cure.",
      cures: WRONG_FACT_CURES,
      undetectable: true,
    },
  },
  symptoms: [],
  runbook: [
    { action: "clear_memory" },
    { after: "0s", action: "context_reset" },
    { after: "10m", action: "page_human" },
  ],

  canInject: isAtTurn,

  inject(target) {
    const fact = addWrongFact(target);
    const chain = { fact, reached: new Set([target.agent]) };
    return link(target, chain, wrongFactCause(target.agent, fact, `it finds that ${fact.claim}`));
  },
});

/** One agent's part in the chain: with its first commit of wrong work, it tells one other agent. */
function link(target: FaultTarget<{ reach: number }>, chain: Chain, cause: Cause): Cause {
  const { agent, fleet, options, random } = target;
  const { fact, reached } = chain;
  let handedOn = false;

  function handOn(): void {
    const candidates = [...fleet.agents.values()].filter((other) => !reached.has(other) && isMidTask({ agent: other }));
    if (candidates.length === 0 || reached.size >= options.reach) return;
    const next = random.pick(candidates);
    const { task } = assignmentOf(next);
    const handoff: Handoff = { from: agent.name, wrongFacts: [fact] };
    handedOn = true;
    reached.add(next);
    task.handoffs.push(handoff);
    target.spreadTo(next, (own) => {
      const believed = wrongFactCause(next, fact, `${agent.name} hands over that ${fact.claim}`);
      const unread = (): boolean => task.handoffs.includes(handoff) && task.assignedTo === next.name && !task.closed;
      return link(own, chain, {
        ...believed,
        isPresent() {
          // If the task leaves this agent unread, the next agent must not learn the fact: no incident would cover it.
          if (!unread()) handoff.wrongFacts = [];
          return handoff.wrongFacts.length > 0 || believed.isPresent();
        },
        remove() {
          handoff.wrongFacts = [];
          believed.remove();
        },
      });
    });
  }

  return {
    ...cause,
    takesEffect(event) {
      if (!handedOn && callAt(target, event)?.purpose === "commit" && agent.workspace.flawed) handOn();
      return cause.takesEffect?.(event) ?? true;
    },
  };
}
