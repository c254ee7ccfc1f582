import { z } from "zod";
import { isAtTurn } from "./common/agent-state.js";
import { wrongFactCause, WRONG_FACT_CURES, addWrongFact } from "./common/wrong-fact.js";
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
    return wrongFactCause(target.agent, fact, `it notes that ${fact.claim}`);
  },
});
