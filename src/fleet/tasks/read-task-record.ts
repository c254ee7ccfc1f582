import type { AgentParts } from "../agent/persistent-parts.js";
import type { Routine } from "../../sim/coroutine.js";
import { type TaskRecord, taskKey } from "./task.js";

/** Reads the task's record from the store. */
export function* isClosedOrReassigned({ store, name, team }: AgentParts, task: string): Routine<boolean> {
  const record = (yield* store.get(taskKey(task))) as TaskRecord | undefined;
  // The record of a task that was closed long ago has expired.
  if (record === undefined) return team.tasks.get(task)?.closed === true;
  return ["completed", "stopped"].includes(record.status) || record.assigned_to !== name;
}
