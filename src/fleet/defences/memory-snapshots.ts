import { time } from "../../protocol/shared-schemas.js";
import { periodicJob } from "./common/periodic-job.js";
import { defineDefence } from "./definition.js";

export const memorySnapshots = defineDefence({
  name: "memory_snapshots",
  summary: "Saves what the session knows of its task, so that a new process need not gather it again.",
  cost: "`time` for each snapshot.",
  settings: { every: time(1).prefault("5m"), time: time().prefault("1s") },

  start: ({ runtime, agent: { memory }, settings }) => ({
    ...periodicJob(runtime, settings, ({ task }) => (memory.snapshotOf = task.id)),

    onStart() {
      const task = runtime.assignment?.task;
      if (task === undefined || task.id !== memory.snapshotOf) return;
      runtime.session.context.readBrief(task);
      runtime.session.context.knowsFiles = true;
    },
  }),
});
