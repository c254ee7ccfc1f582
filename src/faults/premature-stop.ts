import { z } from "zod";
import { choice } from "../text/values.js";
import { assignmentOf, atTurn } from "./common/opportunities.js";
import { implant } from "./common/misbehaviour.js";
import { defineFault, type Mode } from "./fault.js";

const remedies: Omit<Mode, "summary"> = {
  cures: [
    ["context_reset", "reopen_tasks"],
    ["restart", "reopen_tasks"],
  ],
  uncertainCures: ["nudge"],
};
/** How much of a later task it does before it says done. */
const ENOUGH = { min: 0.2, max: 0.7 };

export const prematureStop = defineFault({
  name: "premature-stop",
  summary: "The model ends its tasks too soon, this one and each that follows in the session.",
  scope: "session",
  tags: ["premature_stop"],
  options: z.strictObject({ mode: choice(["claims-done", "gives-up"]).default("claims-done") }),
  modes: {
    "claims-done": { summary: "Tasks are recorded as completed, with nothing merged.", ...remedies },
    "gives-up": { summary: "Tasks are stopped at once, with `stop_reason: gave_up`.", ...remedies },
  },
  symptoms: ["closed.pushed", "closed.age_s"],
  runbook: [
    { action: "context_reset" },
    { after: "0s", action: "reopen_tasks" },
    { after: "10m", action: "page_human" },
  ],

  opportunity: atTurn,

  inject(site) {
    const { agent, options, chance } = site;
    // By task: how much work it does before it stops. For the task in hand, that is no more than it has done.
    const enough_s = new Map([[assignmentOf(agent).task, 0]]);
    const cause = implant(site, "a readiness to stop", () => {
      const { task, step } = assignmentOf(agent);
      if (!enough_s.has(task)) enough_s.set(task, task.length_s * chance.between(ENOUGH));
      if (options.mode === "gives-up")
        return agent.model.decide({ kind: "give_up", reason: "This cannot be done with the tools at hand." });
      const worked_s = task.plan.at(step)?.starts_s ?? 0;
      return worked_s >= (enough_s.get(task) ?? 0) ? agent.model.decide({ kind: "done" }) : undefined;
    });
    return {
      ...cause,
      damaged: () => [...enough_s.keys()].some((task) => task.botched === "undone"),
      repair: [{ action: "reopen_tasks" }],
      cure: [{ action: "context_reset" }, { action: "reopen_tasks" }],
    };
  },
});
