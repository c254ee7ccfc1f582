import { z } from "zod";
import { thinkingFor } from "../fleet/model/turn-cost.js";
import { atTurn, processOf } from "./common/opportunities.js";
import { implant, SESSION_CURES } from "./common/misbehaviour.js";
import { defineFault } from "./fault.js";

export const reasoningLoop = defineFault({
  name: "reasoning-loop",
  summary: "The model never reaches the confidence to act.",
  scope: "session",
  tags: ["loop_stuck"],
  options: z.strictObject({}),
  modes: { thinking: { summary: "Tokens stream, and no call follows.", ...SESSION_CURES } },
  symptoms: ["token_rate.ratio", "calls.quiet_s", "token_rate.tool_calls_per_minute"],
  runbook: [{ action: "nudge" }, { after: "60s", action: "context_reset" }, { after: "10m", action: "page_human" }],

  opportunity: atTurn,

  inject(site) {
    const process = processOf(site.agent);
    const { spec } = site.agent.world;
    const untilCutOff_s = spec.model.max_output_tokens / spec.model.thinking_tokens_per_second;
    const effort = thinkingFor(spec, untilCutOff_s, Math.round(spec.context.growth.median));
    const doubt = implant(site, "a doubt", () => ({ effort, calls: [], onPlan: false }));
    return {
      ...doubt,
      lift() {
        doubt.lift();
        if (process.responsive) process.interrupt();
      },
    };
  },
});
