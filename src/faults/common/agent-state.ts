// What faults ask about an agent: whether they can be injected now, and which parts they will change.
import type { Agent } from "../../fleet/agent/agent.js";
import type { Assignment } from "../../fleet/tasks/assignment.js";
import type { Call } from "../../fleet/tools/call.js";
import type { Context } from "../../fleet/model/context.js";
import type { LifecycleEvent } from "../../fleet/agent/lifecycle-events.js";
import type { Process } from "../../fleet/agent/process.js";

/** The usual `canInject`: the agent is in the middle of useful work. */
export function isMidTask({ agent }: { agent: Agent }): boolean {
  const { assignment } = agent;
  return assignment?.duplicate === false && !assignment.finished && !assignment.dueForHandover;
}

export function isAtTurn(target: { agent: Agent }, event: LifecycleEvent): boolean {
  return event.kind === "turn" && isMidTask(target);
}

/** The call that is about to be made in the middle of a task, if it would go through. */
export function callAt(target: { agent: Agent }, event: LifecycleEvent): Call | undefined {
  return event.kind === "call" && !event.call.fails && isMidTask(target) ? event.call : undefined;
}

/** The agent's process, which exists whenever `isMidTask` is true. */
export function processOf(agent: Agent): Process {
  if (agent.process === undefined) throw new Error(`${agent.name} has no process.`);
  return agent.process;
}

/** The agent's current task, which exists at every turn and call. */
export function assignmentOf(agent: Agent): Assignment {
  const { assignment } = processOf(agent);
  if (assignment === undefined) throw new Error(`${agent.name} has no task in hand.`);
  return assignment;
}

/** Whether the session that has this context still runs. */
export function isSessionAlive(agent: Agent, context: Context): boolean {
  return agent.process?.session.context === context;
}
