import { z } from "zod";
import { assignmentOf, atTurn, callAt, processOf, sessionLasts } from "./common/opportunities.js";
import { defineFault } from "./fault.js";

export const contextRot = defineFault({
  name: "context-rot",
  summary: "The session no longer holds on to a constraint, however much room its window has.",
  scope: "session",
  tags: ["context_rot"],
  options: z.strictObject({}),
  modes: {
    fading: {
      summary:
        "Edits miss the constraint, the check fails, and after reading the brief again the model forgets it again.",
      cures: [["context_reset"], ["restart"]],
    },
  },
  symptoms: ["log.failed_checks", "task.setback_s"],
  runbook: [{ action: "context_reset" }, { after: "10m", action: "page_human" }],

  opportunity: atTurn,

  inject(site) {
    const { agent } = site;
    const { context } = processOf(agent).session;
    let fading = true;
    function constraint(): string {
      const { task, step } = assignmentOf(agent);
      return task.plan.at(step)?.requirement ?? "";
    }
    return {
      detail: `"${constraint()}" fades at ${context.tokens} tokens`,
      present: () => fading && sessionLasts(agent, context),
      damaged: () => agent.workspace.flawed,
      strikes(moment) {
        if (moment.kind === "turn") context.forget(constraint());
        return callAt(site, moment)?.purpose === "edit" && !context.recalls(constraint());
      },
      lift() {
        fading = false;
        context.dropBrief();
      },
    };
  },
});
