import { z } from "zod";
import { isAtTurn, processOf, isSessionAlive } from "./common/agent-state.js";
import { OverlappingCauses } from "./common/overlap.js";
import { type Cause, defineFault } from "./fault.js";

/** How much the block's growth varies from turn to turn. */
const SIGMA = 0.5;
const contexts = new OverlappingCauses();

export const contextBloat = defineFault({
  name: "context-bloat",
  summary: "The context carries a growing block that compaction cannot shed.",
  scope: "session",
  tags: ["context_rot"],
  options: z.strictObject({
    tokens_per_turn: z.int().positive().default(3000).describe("The block's median growth"),
  }),
  modes: {
    growing: {
      summary: "Compactions come faster, requirements are forgotten, and validation fails.",
      cures: [["context_reset"], ["restart"]],
    },
  },
  symptoms: ["context_stats.context_usage_percent", "context.steady_growth", "context.compactions_10m"],
  runbook: [{ action: "context_reset" }, { after: "3m", action: "restart" }, { after: "5m", action: "page_human" }],

  canInject: isAtTurn,

  inject({ agent, options, random }) {
    const { context } = processOf(agent).session;
    let growing = true;
    return contexts.add<Cause>(context, {
      detail: `a block that grows by about ${options.tokens_per_turn} tokens a turn`,
      isPresent: () => growing && isSessionAlive(agent, context),
      hasDamage: () => agent.workspace.flawed,
      takesEffect(event) {
        if (event.kind !== "turn") return false;
        context.pin(Math.round(random.logNormal({ median: options.tokens_per_turn, sigma: SIGMA, max: Infinity })));
        return true;
      },
      remove() {
        growing = false;
        context.pinned = 0;
      },
    });
  },
});
