import type { AgentParts } from "./agent-parts.js";
import { type Routine, waitFor } from "./routine.js";
import { type TaskRecord, taskKey } from "./task.js";

/** Whether the task's record says that it is closed, or someone else's. */
export function* isOver({ world, name }: AgentParts, task: string): Routine<boolean> {
  const record = (yield* waitFor<unknown>((resume) => world.broker.store.get(taskKey(task), resume))) as
    TaskRecord | undefined;
  return record !== undefined && (["completed", "stopped"].includes(record.status) || record.assigned_to !== name);
}
