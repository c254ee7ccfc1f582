import type { Arm } from "./arm.js";
import { chore } from "./chore.js";

export const memorySnapshots: Arm<"memory_snapshots"> = ({ bench, agent: { memory }, settings }) => ({
  ...chore(bench, settings, ({ task }) => (memory.snapshotOf = task.id)),

  onStart() {
    const task = bench.assignment?.task;
    if (task === undefined || task.id !== memory.snapshotOf) return;
    bench.session.context.readBrief(task);
    bench.session.context.knowsFiles = true;
  },
});
