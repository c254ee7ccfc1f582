import { time } from "../../protocol/shared-schemas.js";
import { wasteTime } from "../agent/runtime.js";
import { logIntervention } from "./common/effects.js";
import { defineDefence } from "./definition.js";

export const completionChecks = defineDefence({
  name: "completion_checks",
  summary: "Lets a task be closed only when its work is on main, and tells the model why not.",
  cost: "`time` for each claim, true ones too.",
  settings: { time: time().prefault("20s") },

  start: ({ runtime, agent, settings }) => ({
    *approve(assignment, decision, turn) {
      if (decision.kind === "hand_over") return true;
      yield* wasteTime(runtime, settings.time);
      if (assignment.finished) return true;
      const corrected = agent.model.correct(runtime.session.context, turn);
      const message = `Kept ${assignment.task.id} open: its work is not on main`;
      if (corrected) logIntervention(agent, message);
      else agent.world.log(agent.name, "warn", message);
      return false;
    },
  }),
});
