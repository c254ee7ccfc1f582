import { z } from "zod";
import { HOOK_TIME_S, RECHECKS } from "../fleet/agent/stop-hook.js";
import { durationRange, share } from "../text/value-codecs.js";
import { isMidTask, isSessionAlive, processOf } from "./common/agent-state.js";
import { drawSize, drawWording, WORDING } from "./common/variation.js";
import { defineFault } from "./fault.js";

export const stopHookLoop = defineFault({
  name: "stop-hook-loop",
  summary: "The stop hook waits for something that this session will never do.",
  scope: "session",
  tags: ["loop_stuck"],
  options: z.strictObject({
    hook_time: durationRange
      .refine(({ min }) => min > 0, "must be above 0s")
      .default(HOOK_TIME_S)
      .describe("How long the hook runs each time: one draw for the incident, with short times the likelier"),
    rechecks: share
      .optional()
      .describe("The share of refusals after which the model makes a call before it stops again"),
    ...WORDING,
  }),
  modes: {
    refuses: {
      summary: "It refuses every stop. The model answers and stops again, and its finished task stays open.",
      cures: [["context_reset"], ["restart"]],
    },
  },
  symptoms: ["turn.stops_in_row", "calls.quiet_s", "task.stalled_s"],
  runbook: [{ action: "context_reset" }, { after: "5m", action: "page_human" }],

  canInject: isMidTask,

  inject(target) {
    const { agent, options, variation } = target;
    const { context } = processOf(agent).session;
    const objection = {
      feedback: drawWording(target, "stop_refused"),
      time_s: drawSize(target, options.hook_time),
      rechecks: options.rechecks ?? variation("rechecks").between(RECHECKS),
      refusalsLeft: Infinity,
    };
    context.stopObjections.add(objection);
    return {
      detail: "a stop hook whose condition cannot be met",
      isPresent: () => isSessionAlive(agent, context) && context.stopObjections.has(objection),
      takesEffect: (event) => event.kind === "stop_refused",
      remove: () => context.stopObjections.delete(objection),
    };
  },
});
