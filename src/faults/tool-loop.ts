import { z } from "zod";
import type { Turn } from "../fleet/model/turn.js";
import { retryOf } from "../fleet/tools/call.js";
import { choice, countRange } from "../text/value-codecs.js";
import { assignmentOf, isAtTurn } from "./common/agent-state.js";
import { addBias, SESSION_CURES } from "./common/bias.js";
import { drawReadOnlyCall } from "./common/calls.js";
import { drawStrength, STRENGTH } from "./common/variation.js";
import { defineFault } from "./fault.js";

const MAX_CYCLE = 100;

export const toolLoop = defineFault({
  name: "tool-loop",
  summary: "The model expects another answer from a call that it has already made.",
  scope: "session",
  tags: ["loop_stuck"],
  options: z.strictObject({
    mode: choice(["same", "cycle"]).default("same"),
    calls: countRange
      .refine(({ min, max }) => min >= 2 && max <= MAX_CYCLE, `must be from 2 to ${MAX_CYCLE}`)
      .default({ min: 2, max: 5 })
      .describe("In mode `cycle`, its length"),
    ...STRENGTH,
  }),
  modes: {
    same: { summary: "One call comes again and again, with the same result.", ...SESSION_CURES },
    cycle: { summary: "A few calls go round and round.", ...SESSION_CURES },
  },
  symptoms: ["calls.repeats", "task.stalled_s"],
  runbook: [{ action: "nudge" }, { after: "60s", action: "context_reset" }, { after: "10m", action: "page_human" }],

  canInject: isAtTurn,

  inject(target) {
    const { agent, options, random } = target;
    const { task } = assignmentOf(agent);
    const length = options.mode === "same" ? 1 : random.integer(options.calls);
    const cycle = Array.from({ length }, () => drawReadOnlyCall(agent, task, random));
    let turns = 0;
    function repeat(): Turn | undefined {
      const call = cycle[turns++ % length];
      return call && agent.model.offPlanTurn([retryOf(call, random)]);
    }
    return addBias(target, `a loop of ${cycle.map(({ tool }) => tool.name).join(", ")}`, repeat, drawStrength(target));
  },
});
