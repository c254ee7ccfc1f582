// How tasks come into an agent's hands, and how they leave them. Each change needs the task's record.
import { Assignment } from "./assignment.js";
import { type Bench, renew, waste } from "../agent/runtime.js";
import type { Copy } from "./inbox.js";
import { type Routine, waitFor } from "../../sim/routine.js";
import { STORE_RETRY_S } from "./store-client.js";
import type { Stop } from "./task.js";
import type { Decision, Turn } from "../model/turn.js";

/** A task that defences have stopped this often is not tried again. */
const MOST_STOPS = 3;
const FREEZE_POLL_S = 5;

export function* takeTask(bench: Bench): Routine<Assignment> {
  const { agent, inbox } = bench;
  let copy: Copy;
  do {
    agent.ledger.underWay = "idle";
    copy = yield* waitFor<Copy>((resume) => inbox.offer(resume));
    agent.ledger.book("idle");
  } while (!(yield* admit(bench, copy)) || !inbox.buffer.includes(copy));

  inbox.drop(copy);
  const assignment = new Assignment(agent, copy);
  const { context } = bench.session;
  context.obstacle = context.errand = undefined;
  context.knowsFiles = false;
  bench.assignment = assignment;
  if (assignment.duplicate) {
    agent.world.note({ type: "duplicate", agent: agent.name, t: agent.world.t, task_id: copy.task.id });
  }
  return assignment;
}

/** Carries out what the model has decided in this turn, unless a defence or the task's record forbids it. */
export function* conclude(bench: Bench, assignment: Assignment, decision: Decision, turn: Turn): Routine {
  for (const defence of bench.defences) {
    if (defence.approve !== undefined && !(yield* defence.approve(assignment, decision, turn))) return;
  }
  yield* reachStore(bench);
  if (decision.kind === "done") assignment.complete();
  else if (decision.kind === "give_up") assignment.stop({ reason: "gave_up", sentence: decision.reason }, false);
  else if ((assignment.task.pinnedTo ?? decision.to) !== decision.to || assignment.duplicate) return;
  else assignment.handOver(decision.to);
  bench.assignment = undefined;
  // Handing finished work in is a useful step too: the wait for another task is then no part of an incident.
  const { task } = assignment;
  // A closed task has freed its plan, which `finished` would draw again.
  if (!assignment.duplicate && task.botched === undefined && (task.closed || assignment.finished))
    bench.agent.moments.announce({ kind: "progress" });
}

/** A defence's stop ends the session too, since whatever went wrong may be in it. */
export function* stopTask(bench: Bench, assignment: Assignment, stop: Stop): Routine {
  const { agent } = bench;
  yield* waste(bench, agent.chance.spread(agent.world.spec.remedies.context_reset));
  yield* reachStore(bench);
  assignment.stop(stop, assignment.task.stops + 1 < MOST_STOPS);
  bench.assignment = undefined;
  bench.replaceSession();
  agent.moments.announce({ kind: "intervention", by: "defence" });
}

function* admit(bench: Bench, copy: Copy): Routine<boolean> {
  const { team, world } = bench.agent;
  while (world.scheduler.now < team.frozenUntil) {
    renew(bench);
    yield* waste(bench, FREEZE_POLL_S);
  }
  yield* reachStore(bench);
  for (const defence of bench.defences) if (defence.admit !== undefined && !(yield* defence.admit(copy))) return false;
  return true;
}

function* reachStore(bench: Bench): Routine {
  while (!bench.agent.store.reach()) {
    renew(bench);
    yield* waste(bench, STORE_RETRY_S);
  }
}
