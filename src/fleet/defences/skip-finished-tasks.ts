import { time } from "../../protocol/shared-schemas.js";
import { wasteTime } from "../agent/runtime.js";
import { isClosedOrReassigned } from "../tasks/read-task-record.js";
import { logIntervention } from "./common/effects.js";
import { defineDefence } from "./definition.js";

export const skipFinishedTasks = defineDefence({
  name: "skip_finished_tasks",
  summary: "Reads a task's record before it starts, and drops a task that is finished or someone else's.",
  cost: "`time` for each task.",
  settings: { time: time().prefault("0.5s") },

  start: ({ runtime, agent, settings }) => ({
    *admit(copy) {
      yield* wasteTime(runtime, settings.time);
      if (!(yield* isClosedOrReassigned(agent, copy.task.id))) return true;
      agent.world.broker.inboxes.ack(copy.receipt);
      runtime.inbox.drop(copy);
      logIntervention(agent, `Skipped ${copy.task.id}: its record says that it is not this agent's to do`);
      return false;
    },
  }),
});
