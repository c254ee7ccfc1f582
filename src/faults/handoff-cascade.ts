import { z } from "zod";
import type { Agent } from "../fleet/agent/agent.js";
import type { Handoff, WrongFact } from "../fleet/model/facts.js";
import { assignmentOf, atTurn, callAt, midTask } from "./common/opportunities.js";
import { belief, BELIEF_CURES, mislead } from "./common/wrong-fact.js";
import { type Cause, defineFault, type Site } from "./fault.js";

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
      cures: BELIEF_CURES,
      unseen: true,
    },
  },
  symptoms: [],
  runbook: [
    { action: "clear_memory" },
    { after: "0s", action: "context_reset" },
    { after: "10m", action: "page_human" },
  ],

  opportunity: atTurn,

  inject(site) {
    const fact = mislead(site);
    const chain = { fact, reached: new Set([site.agent]) };
    return link(site, chain, belief(site.agent, fact, `it finds that ${fact.claim}`));
  },
});

/** One agent's part in the chain: with its first commit of wrong work, it tells one other agent. */
function link(site: Site<{ reach: number }>, chain: Chain, cause: Cause): Cause {
  const { agent, fleet, options, chance } = site;
  const { fact, reached } = chain;
  let told = false;

  function tell(): void {
    const listeners = [...fleet.agents.values()].filter((other) => !reached.has(other) && midTask({ agent: other }));
    if (listeners.length === 0 || reached.size >= options.reach) return;
    const next = chance.pick(listeners);
    const { task } = assignmentOf(next);
    const handoff: Handoff = { from: agent.name, wrongFacts: [fact] };
    told = true;
    reached.add(next);
    task.handoffs.push(handoff);
    site.spreadTo(next, (own) => {
      const believed = belief(next, fact, `${agent.name} hands over that ${fact.claim}`);
      const unread = (): boolean => task.handoffs.includes(handoff) && task.assignedTo === next.name && !task.closed;
      return link(own, chain, {
        ...believed,
        present() {
          // Once the task has left this agent, its next one must not learn the fact: that would be no incident's doing.
          if (!unread()) handoff.wrongFacts = [];
          return handoff.wrongFacts.length > 0 || believed.present();
        },
        lift() {
          handoff.wrongFacts = [];
          believed.lift();
        },
      });
    });
  }

  return {
    ...cause,
    strikes(moment) {
      if (!told && callAt(site, moment)?.purpose === "commit" && agent.workspace.flawed) tell();
      return cause.strikes?.(moment) ?? true;
    },
  };
}
