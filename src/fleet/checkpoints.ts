import type { Belongings } from "./belongings.js";
import type { Copy } from "./inbox.js";
import { type Routine, waitFor } from "./routine.js";

interface Checkpoint {
  task_id: string;
  step: number;
  ack_subject: string;
}

const keyOf = (agent: Belongings): string => `checkpoint.${agent.name}`;

/** Returns whether the fleet keeps checkpoints at all. */
export function saveCheckpoint(agent: Belongings, { task, step, receipt }: Copy): boolean {
  const { spec, broker } = agent.world;
  const checkpoint: Checkpoint = { task_id: task.id, step, ack_subject: receipt };
  if (spec.defences.checkpoints) broker.store.put(keyOf(agent), checkpoint);
  return spec.defences.checkpoints;
}

export function clearCheckpoint(agent: Belongings): void {
  if (agent.world.spec.defences.checkpoints) agent.world.broker.store.delete(keyOf(agent));
}

export function* loadCheckpoint(agent: Belongings): Routine<Copy | undefined> {
  const saved = (yield* waitFor<unknown>((resume) => agent.world.broker.store.get(keyOf(agent), resume))) as
    Checkpoint | undefined;
  const task = agent.team.tasks.get(saved?.task_id ?? "");
  return saved && task && { task, step: saved.step, receipt: saved.ack_subject };
}
