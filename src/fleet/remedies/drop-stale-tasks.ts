import type { Process } from "../agent/process.js";
import { isClosedOrReassigned } from "../tasks/read-task-record.js";
import type { Routine } from "../../sim/coroutine.js";

/** Time for the broker to fill the room that dropped copies leave. */
const REFILL_S = 1;
const MAX_ROUNDS = 20;

/** Drops every copy of work that is finished, is someone else's, or is held twice. Returns how many. */
export function* refreshState(process: Process): Routine<number> {
  let total = 0;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const dropped = yield* dropNeedlessCopies(process);
    if (dropped === 0) break;
    total += dropped;
    yield REFILL_S;
  }
  return total;
}

function* dropNeedlessCopies(process: Process): Routine<number> {
  const { world } = process.agent;
  const obsolete = new Set<string>();
  for (const id of new Set(process.copies.map(({ task }) => task.id))) {
    if (yield* isClosedOrReassigned(process.agent, id)) obsolete.add(id);
  }
  if (!process.responsive) return 0;
  process.assignment?.refresh();

  const kept = new Set<string>();
  // Reading the records took time, in which the copies may have changed.
  const { copies } = process;
  for (const copy of copies) {
    const { id } = copy.task;
    if (!obsolete.has(id) && !kept.has(id)) {
      kept.add(id);
    } else if (copy === process.assignment) {
      process.interrupt();
      process.assignment.release();
      process.assignment = undefined;
    } else {
      // A second copy of unfinished work gets no ack, which would settle the first copy's message too.
      if (obsolete.has(id)) world.broker.inboxes.ack(copy.receipt);
      process.inbox.drop(copy);
    }
  }
  return copies.length - kept.size;
}
