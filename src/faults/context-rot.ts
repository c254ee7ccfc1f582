import { z } from "zod";
import { assignmentOf, isAtTurn, callAt, processOf, isSessionAlive } from "./common/agent-state.js";
import { drawStrength, setWording, STRENGTH, WORDING } from "./common/variation.js";
import { defineFault } from "./fault.js";

export const contextRot = defineFault({
  name: "context-rot",
  summary: "The session no longer holds on to a constraint, however much room its window has.",
  scope: "session",
  tags: ["context_rot"],
  options: z.strictObject({ ...WORDING, ...STRENGTH }),
  modes: {
    fading: {
      summary:
        "Edits miss the constraint, the check fails, and after reading the brief again the model forgets it again.",
      cures: [["context_reset"], ["restart"]],
    },
  },
  symptoms: ["log.failed_checks", "task.setback_s"],
  runbook: [{ action: "context_reset" }, { after: "10m", action: "page_human" }],

  canInject: isAtTurn,

  inject(target) {
    const { agent } = target;
    const { context } = processOf(agent).session;
    const { strikes, detail } = drawStrength(target);
    setWording(target, "failed_check");
    let fading = true;
    function constraint(): string {
      const { task, step } = assignmentOf(agent);
      return task.plan.at(step)?.requirement ?? "";
    }
    return {
      detail: `"${constraint()}" fades at ${context.tokens} tokens${detail}`,
      isPresent: () => fading && isSessionAlive(agent, context),
      hasDamage: () => agent.workspace.flawed,
      takesEffect(event) {
        if (event.kind === "turn" && strikes()) context.forget(constraint());
        return callAt(target, event)?.purpose === "edit" && !context.recalls(constraint());
      },
      remove() {
        fading = false;
        context.dropBrief();
      },
    };
  },
});
