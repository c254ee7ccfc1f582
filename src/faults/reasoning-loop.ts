import { z } from "zod";
import { thinkingUsage } from "../fleet/model/draw-turn-time-and-tokens.js";
import { time } from "../protocol/shared-schemas.js";
import { isAtTurn, processOf } from "./common/agent-state.js";
import { addBias, SESSION_CURES } from "./common/bias.js";
import { drawSize, drawStrength, STRENGTH } from "./common/variation.js";
import { defineFault } from "./fault.js";

const MIN_THINKING_S = 180;

export const reasoningLoop = defineFault({
  name: "reasoning-loop",
  summary: "The model never reaches the confidence to act.",
  scope: "session",
  tags: ["loop_stuck"],
  options: z.strictObject({
    thinking: time(1)
      .optional()
      .describe("How long each such turn lasts; drawn from 3m up to the cap on output tokens"),
    ...STRENGTH,
  }),
  modes: { thinking: { summary: "Tokens stream, and no call follows.", ...SESSION_CURES } },
  symptoms: ["token_rate.ratio", "calls.quiet_s", "token_rate.tool_calls_per_minute"],
  runbook: [{ action: "nudge" }, { after: "60s", action: "context_reset" }, { after: "10m", action: "page_human" }],

  canInject: isAtTurn,

  inject(target) {
    const process = processOf(target.agent);
    const { spec } = target.agent;
    const untilCutOff_s = spec.model.max_output_tokens / spec.model.thinking_tokens_per_second;
    const { thinking = drawSize(target, { min: MIN_THINKING_S, max: untilCutOff_s }) } = target.options;
    const usage = thinkingUsage(spec, Math.min(thinking, untilCutOff_s), Math.round(spec.context.growth.median));
    const doubt = addBias(target, "a doubt", () => ({ usage, calls: [], onPlan: false }), drawStrength(target));
    return {
      ...doubt,
      remove() {
        doubt.remove();
        if (process.responsive) process.interrupt();
      },
    };
  },
});
