// How an agent takes a task and how it ends one. Each change waits for the store, which holds the task's record.
import { Assignment } from "./assignment.js";
import { type AgentRuntime, renewMessages, wasteTime } from "../agent/runtime.js";
import { objectionToStop, refuseStop } from "../agent/stop-hook.js";
import type { TaskCopy } from "./inbox.js";
import { type Routine, waitFor } from "../../sim/coroutine.js";
import { STORE_RETRY_S } from "./store-client.js";
import type { TaskStop } from "./task.js";
import type { Decision, Turn } from "../model/turn.js";

/** A task that defences have stopped this often is not tried again. */
const MAX_STOPS = 3;
const FREEZE_POLL_S = 5;

export function* takeTask(runtime: AgentRuntime): Routine<Assignment> {
  const { agent, inbox } = runtime;
  let copy: TaskCopy;
  do {
    agent.ledger.currentKind = "idle";
    copy = yield* waitFor<TaskCopy>((resume) => inbox.offer(resume));
    agent.ledger.record("idle");
  } while (!(yield* admit(runtime, copy)) || !inbox.buffer.includes(copy));

  inbox.drop(copy);
  const assignment = new Assignment(agent, copy);
  const { context } = runtime.session;
  context.obstacle = context.pendingCall = undefined;
  context.knowsFiles = false;
  runtime.assignment = assignment;
  if (assignment.duplicate) {
    agent.world.record({ type: "duplicate", agent: agent.name, t: agent.world.t, task_id: copy.task.id });
  }
  return assignment;
}

/** Carries out what the model has decided in this turn, unless the stop hook, a defence or the task's record forbids it. */
export function* applyDecision(runtime: AgentRuntime, assignment: Assignment, decision: Decision, turn: Turn): Routine {
  const objection = objectionToStop(runtime);
  if (objection !== undefined) return yield* refuseStop(runtime, assignment.task, objection);
  for (const defence of runtime.defences) {
    if (defence.approve !== undefined && !(yield* defence.approve(assignment, decision, turn))) return;
  }
  yield* waitForStore(runtime);
  if (decision.kind === "done") assignment.complete();
  else if (decision.kind === "give_up")
    assignment.stop({ reason: "gave_up", message: runtime.agent.errors.text("gave_up") }, false);
  else if ((assignment.task.pinnedTo ?? decision.to) !== decision.to || assignment.duplicate) return;
  else assignment.handOver(decision.to);
  runtime.assignment = undefined;
  // Handing finished work in is a useful step too: the wait for another task is then no part of an incident.
  const { task } = assignment;
  // A closed task has freed its plan, which `finished` would draw again.
  if (!assignment.duplicate && task.defect === undefined && (task.closed || assignment.finished))
    runtime.agent.lifecycle.emit({ kind: "progress" });
  if (runtime.agent.random.happens(runtime.agent.spec.context.new_session)) {
    runtime.replaceSession();
    runtime.agent.lifecycle.emit({ kind: "change" });
  }
}

/** A defence's stop ends the session too, since whatever went wrong may be in it. */
export function* stopTask(runtime: AgentRuntime, assignment: Assignment, stop: TaskStop): Routine {
  const { agent } = runtime;
  yield* wasteTime(runtime, agent.random.logNormal(agent.world.spec.remedies.context_reset));
  yield* waitForStore(runtime);
  assignment.stop(stop, assignment.task.stops + 1 < MAX_STOPS);
  runtime.assignment = undefined;
  runtime.replaceSession();
  agent.lifecycle.emit({ kind: "intervention", by: "defence" });
}

function* admit(runtime: AgentRuntime, copy: TaskCopy): Routine<boolean> {
  const { team, world } = runtime.agent;
  while (world.scheduler.now < team.frozenUntil) {
    renewMessages(runtime);
    yield* wasteTime(runtime, FREEZE_POLL_S);
  }
  yield* waitForStore(runtime);
  for (const defence of runtime.defences)
    if (defence.admit !== undefined && !(yield* defence.admit(copy))) return false;
  return true;
}

function* waitForStore(runtime: AgentRuntime): Routine {
  while (!(yield* runtime.agent.store.reach())) {
    renewMessages(runtime);
    yield* wasteTime(runtime, STORE_RETRY_S);
  }
}
