import type { Arm } from "./common/define.js";
import { chore } from "./common/periodic-job.js";

export const memorySnapshots: Arm<"memory_snapshots"> = ({ bench, agent: { memory }, settings }) => ({
  ...chore(bench, settings, ({ task }) => (memory.snapshotOf = task.id)),

  onStart() {
    const task = bench.assignment?.task;
    if (task === undefined || task.id !== memory.snapshotOf) return;
    bench.session.context.readBrief(task);
    bench.session.context.knowsFiles = true;
  },
});
