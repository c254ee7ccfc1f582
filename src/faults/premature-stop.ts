import { z } from "zod";
import { GIVE_UP } from "../fleet/model/turn.js";
import type { Task } from "../fleet/tasks/task.js";
import { choice } from "../text/value-codecs.js";
import { assignmentOf, isAtTurn } from "./common/agent-state.js";
import { addBias } from "./common/bias.js";
import { drawStrength, NO_WORDING, setWording, STRENGTH, WORDING } from "./common/variation.js";
import { defineFault, type FaultMode } from "./fault.js";

const remedies: Omit<FaultMode, "summary"> = {
  cures: [
    ["context_reset", "reopen_tasks"],
    ["restart", "reopen_tasks"],
  ],
  uncertainCures: ["nudge"],
};
/** The share of a later task that the model does before it claims to be done. */
const SHARE_DONE = { min: 0.2, max: 0.7 };

export const prematureStop = defineFault({
  name: "premature-stop",
  summary: "The model ends its tasks too soon, this one and those that follow in the session.",
  scope: "session",
  tags: ["premature_stop"],
  options: z.strictObject({
    mode: choice(["claims-done", "gives-up"]).default("claims-done"),
    share: STRENGTH.share.describe("The share of its later tasks that it ends too soon"),
    ...WORDING,
  }),
  modes: {
    "claims-done": {
      summary: "Tasks are recorded as completed, with nothing merged.",
      ...remedies,
      ignores: NO_WORDING,
    },
    "gives-up": { summary: "Tasks are stopped at once, with `stop_reason: gave_up`.", ...remedies },
  },
  symptoms: ["closed.pushed", "closed.age_s"],
  runbook: [
    { action: "context_reset" },
    { after: "0s", action: "reopen_tasks" },
    { after: "10m", action: "page_human" },
  ],

  canInject: isAtTurn,

  inject(target) {
    const { agent, options, random } = target;
    setWording(target, "gave_up");
    const { strikes } = drawStrength({ ...target, options: { share: options.share, pace: "sudden" } });
    // By task: how much work the model does before it stops. It stops the current task at once.
    const stopAfter_s = new Map<Task, number>();
    const cause = addBias(target, "a readiness to stop", () => {
      const { task, step } = assignmentOf(agent);
      if (!stopAfter_s.has(task)) {
        const atOnce = stopAfter_s.size === 0 || options.mode === "gives-up";
        stopAfter_s.set(task, !strikes() ? Infinity : atOnce ? 0 : task.length_s * random.between(SHARE_DONE));
      }
      if ((task.plan.at(step)?.starts_s ?? 0) < (stopAfter_s.get(task) ?? 0)) return undefined;
      return agent.model.decisionTurn(options.mode === "gives-up" ? GIVE_UP : { kind: "done" });
    });
    return {
      ...cause,
      hasDamage: () => [...stopAfter_s.keys()].some((task) => task.defect === "undone"),
      repair: [{ action: "reopen_tasks" }],
      cure: [{ action: "context_reset" }, { action: "reopen_tasks" }],
    };
  },
});
