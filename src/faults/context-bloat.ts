import { z } from "zod";
import { isAtTurn, processOf, isSessionAlive } from "./common/agent-state.js";
import { OverlappingCauses } from "./common/overlap.js";
import { drawSize, drawStrength, PACE } from "./common/variation.js";
import { type Cause, defineFault } from "./fault.js";

/** How much the block's growth varies from turn to turn. */
const SIGMA = 0.5;
const TOKENS_PER_TURN = { min: 800, max: 6000 };
const contexts = new OverlappingCauses();

export const contextBloat = defineFault({
  name: "context-bloat",
  summary: "The context carries a growing block that compaction cannot shed.",
  scope: "session",
  tags: ["context_rot"],
  options: z.strictObject({
    tokens_per_turn: z.int().positive().optional().describe("The block's median growth; drawn from 800 to 6,000"),
    ...PACE,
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

  inject(target) {
    const { agent, options, random } = target;
    const { tokens_per_turn = Math.round(drawSize(target, TOKENS_PER_TURN)), pace } = options;
    const { level, detail } = drawStrength({ ...target, options: { share: 1, pace } });
    const { context } = processOf(agent).session;
    let growing = true;
    return contexts.add<Cause>(context, {
      detail: `a block that grows by about ${tokens_per_turn} tokens a turn${detail}`,
      isPresent: () => growing && isSessionAlive(agent, context),
      hasDamage: () => agent.workspace.flawed,
      takesEffect(event) {
        if (event.kind !== "turn") return false;
        context.pin(Math.round(level() * random.logNormal({ median: tokens_per_turn, sigma: SIGMA, max: Infinity })));
        return true;
      },
      remove() {
        growing = false;
        context.pinned = 0;
      },
    });
  },
});
