import { z } from "zod";
import { defineFault, midTask, processOf } from "./fault.js";

export const reasoningLoop = defineFault({
  name: "reasoning-loop",
  summary: "The model never reaches the confidence to act.",
  scope: "session",
  options: z.strictObject({}),
  modes: {
    thinking: {
      summary: "Tokens stream, and no call follows.",
      cures: [["context_reset"], ["restart"]],
      uncertainCures: ["nudge"],
    },
  },

  opportunity: (site, moment) => moment.kind === "turn" && midTask(site),

  inject({ agent, chance }) {
    const process = processOf(agent);
    const { context } = process.session;
    context.doubt = 1 - chance.next();
    const shallow = context.doubt <= agent.world.spec.model.heeds_nudge;
    return {
      detail: shallow ? "a doubt that a nudge can overcome" : "a doubt too deep for a nudge",
      present: () => agent.process?.session.context === context && context.doubt > 0,
      lift() {
        context.doubt = 0;
        if (process.responsive) process.interrupt();
      },
      cure: [{ action: shallow ? "nudge" : "context_reset" }],
    };
  },
});
