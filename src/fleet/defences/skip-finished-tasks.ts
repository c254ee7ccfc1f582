import { time } from "../../protocol/fields.js";
import { waste } from "../agent/runtime.js";
import { isOver } from "../tasks/records.js";
import { logIntervention } from "./common/effects.js";
import { defineDefence } from "./definition.js";

export const skipFinishedTasks = defineDefence({
  name: "skip_finished_tasks",
  summary: "Reads a task's record before it starts, and drops a task that is finished or someone else's.",
  cost: "`time` for each task.",
  settings: { time: time().prefault("0.5s") },

  start: ({ bench, agent, settings }) => ({
    *admit(copy) {
      yield* waste(bench, settings.time);
      if (!(yield* isOver(agent, copy.task.id))) return true;
      agent.world.broker.inboxes.ack(copy.receipt);
      bench.inbox.drop(copy);
      logIntervention(agent, `Skipped ${copy.task.id}: its record says that it is not this agent's to do`);
      return false;
    },
  }),
});
