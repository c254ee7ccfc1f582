import { waste } from "../agent/runtime.js";
import { isOver } from "../tasks/records.js";
import { acted, type Arm } from "./common/define.js";

export const skipFinishedTasks: Arm<"skip_finished_tasks"> = ({ bench, agent, settings }) => ({
  *admit(copy) {
    yield* waste(bench, settings.time);
    if (!(yield* isOver(agent, copy.task.id))) return true;
    agent.world.broker.inboxes.ack(copy.receipt);
    bench.inbox.drop(copy);
    acted(agent, `Skipped ${copy.task.id}: its record says that it is not this agent's to do`);
    return false;
  },
});
