import { waste } from "../agent/runtime.js";
import { acted, type Arm } from "./common/define.js";

export const completionChecks: Arm<"completion_checks"> = ({ bench, agent, settings }) => ({
  *approve(assignment, decision, turn) {
    if (decision.kind === "hand_over") return true;
    yield* waste(bench, settings.time);
    if (assignment.finished) return true;
    const corrected = agent.model.correct(bench.session.context, turn);
    const message = `Kept ${assignment.task.id} open: its work is not on main`;
    if (corrected) acted(agent, message);
    else agent.world.log(agent.name, "warn", message);
    return false;
  },
});
