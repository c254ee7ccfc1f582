import { z } from "zod";
import { atTurn } from "./common/opportunities.js";
import { belief, BELIEF_CURES, mislead } from "./common/wrong-fact.js";
import { defineFault } from "./fault.js";

export const contextPoisoning = defineFault({
  name: "context-poisoning",
  summary: "One wrong fact is stored in the agent's memory.",
  scope: "workspace",
  tags: ["context_rot"],
  options: z.strictObject({}),
  modes: {
    stored: {
      summary: "Wrong work passes its checks and is merged, with no error. Each new session learns the fact again.",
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
    return belief(site.agent, fact, `it notes that ${fact.claim}`);
  },
});
