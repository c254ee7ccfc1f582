import type { Copy } from "./inbox.js";
import type { Process } from "./process.js";
import { type Routine, waitFor } from "./routine.js";
import { type TaskRecord, taskKey } from "./task.js";

/** Time for the broker to fill the room that dropped copies leave. */
const REFILL_S = 1;
const MOST_ROUNDS = 20;

/** Drops every copy of work that is finished, is someone else's, or is held twice. Returns how many. */
export function* refreshState(process: Process): Routine<number> {
  let total = 0;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const dropped = yield* dropNeedlessCopies(process);
    if (dropped === 0) break;
    total += dropped;
    yield REFILL_S;
  }
  return total;
}

function* dropNeedlessCopies(process: Process): Routine<number> {
  const { world, name } = process.agent;
  const held = (): Copy[] => [
    ...(process.assignment === undefined ? [] : [process.assignment]),
    ...process.inbox.buffer,
  ];
  const over = new Set<string>();
  for (const id of new Set(held().map(({ task }) => task.id))) {
    const record = (yield* waitFor<unknown>((resume) => world.broker.store.get(taskKey(id), resume))) as
      TaskRecord | undefined;
    if (record !== undefined && (record.status === "completed" || record.assigned_to !== name)) over.add(id);
  }
  if (!process.responsive) return 0;

  const kept = new Set<string>();
  const copies = held();
  for (const copy of copies) {
    const { id } = copy.task;
    if (!over.has(id) && !kept.has(id)) {
      kept.add(id);
    } else if (copy === process.assignment) {
      process.interrupt();
      process.assignment.release();
      process.assignment = undefined;
    } else {
      // A second copy of unfinished work gets no ack, which would settle the first copy's message too.
      if (over.has(id)) world.broker.inboxes.ack(copy.receipt);
      process.inbox.drop(copy);
    }
  }
  return copies.length - kept.size;
}
