import type { AgentParts } from "../agent/persistent-parts.js";
import type { TaskCopy } from "./inbox.js";
import { type Routine, waitFor } from "../../sim/coroutine.js";
import { STORE_RETRY_S } from "./store-client.js";

type Checkpoint = { task_id: string; step: number; ack_subject: string };

const keyOf = (agent: AgentParts): string => `checkpoint.${agent.name}`;

const isEnabled = ({ world }: AgentParts): boolean => world.spec.defences.checkpoints.enabled;

/** Returns whether the fleet keeps checkpoints at all. The store must be reachable. */
export function saveCheckpoint(agent: AgentParts, { task, step, receipt }: TaskCopy): boolean {
  const checkpoint: Checkpoint = { task_id: task.id, step, ack_subject: receipt };
  if (isEnabled(agent)) agent.world.broker.store.put(keyOf(agent), checkpoint);
  return isEnabled(agent);
}

export function clearCheckpoint(agent: AgentParts): void {
  if (isEnabled(agent)) agent.world.broker.store.delete(keyOf(agent));
}

export function* loadCheckpoint(agent: AgentParts): Routine<TaskCopy | undefined> {
  if (!isEnabled(agent)) return undefined;
  while (!agent.store.tryReach()) yield STORE_RETRY_S;
  const saved = (yield* waitFor<unknown>((resume) => agent.world.broker.store.get(keyOf(agent), resume))) as
    Checkpoint | undefined;
  const task = agent.team.tasks.get(saved?.task_id ?? "");
  return saved && task && { task, step: saved.step, receipt: saved.ack_subject };
}
