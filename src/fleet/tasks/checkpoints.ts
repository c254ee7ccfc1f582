import type { AgentParts } from "../agent/persistent-parts.js";
import type { TaskCopy } from "./inbox.js";
import type { Routine } from "../../sim/coroutine.js";
import { checkpointKey } from "./replicated-store.js";
import { STORE_RETRY_S } from "./store-client.js";

type Checkpoint = { task_id: string; step: number; ack_subject: string };

const isEnabled = ({ world }: AgentParts): boolean => world.spec.defences.checkpoints.enabled;

/** `onDone` learns whether the store answered, and whether it now holds a checkpoint. A fleet may keep none. */
export function saveCheckpoint(
  agent: AgentParts,
  { task, step, receipt }: TaskCopy,
  onDone: (reached: boolean, saved: boolean) => void,
): void {
  const checkpoint: Checkpoint = { task_id: task.id, step, ack_subject: receipt };
  if (isEnabled(agent)) agent.store.saveCheckpoint(checkpoint, (stored) => onDone(stored, stored));
  else agent.store.renewLease((renewed) => onDone(renewed, false));
}

export function clearCheckpoint(agent: AgentParts): void {
  if (isEnabled(agent)) agent.store.deleteCheckpoint();
}

export function* loadCheckpoint(agent: AgentParts): Routine<TaskCopy | undefined> {
  if (!isEnabled(agent)) return undefined;
  while (!(yield* agent.store.reach())) yield STORE_RETRY_S;
  const saved = (yield* agent.store.get(checkpointKey(agent.name))) as Checkpoint | undefined;
  const task = agent.team.tasks.get(saved?.task_id ?? "");
  return saved && task && { task, step: saved.step, receipt: saved.ack_subject };
}
