import { z } from "zod";
import { thinkingUsage } from "../fleet/model/draw-turn-time-and-tokens.js";
import { isAtTurn, processOf } from "./common/agent-state.js";
import { addBias, SESSION_CURES } from "./common/bias.js";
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

  canInject: isAtTurn,

  inject(target) {
    const process = processOf(target.agent);
    const { spec } = target.agent;
    const untilCutOff_s = spec.model.max_output_tokens / spec.model.thinking_tokens_per_second;
    const usage = thinkingUsage(spec, untilCutOff_s, Math.round(spec.context.growth.median));
    const doubt = addBias(target, "a doubt", () => ({ usage, calls: [], onPlan: false }));
    return {
      ...doubt,
      remove() {
        doubt.remove();
        if (process.responsive) process.interrupt();
      },
    };
  },
});
