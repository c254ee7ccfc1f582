import type { AgentParts } from "../agent/persistent-parts.js";
import { type Routine, waitFor } from "../../sim/coroutine.js";
import { type TaskRecord, taskKey } from "./task.js";

/** Reads the task's record from the store. */
export function* isClosedOrReassigned({ world, name, team }: AgentParts, task: string): Routine<boolean> {
  const record = (yield* waitFor<unknown>((resume) => world.broker.store.get(taskKey(task), resume))) as
    TaskRecord | undefined;
  // The record of a task that was closed long ago has expired.
  if (record === undefined) return team.tasks.get(task)?.closed === true;
  return ["completed", "stopped"].includes(record.status) || record.assigned_to !== name;
}
