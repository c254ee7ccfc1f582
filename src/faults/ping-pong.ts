import { z } from "zod";
import type { Agent } from "../fleet/agent/agent.js";
import type { Bias } from "../fleet/model/turn.js";
import { assignmentOf, isAtTurn, processOf } from "./common/agent-state.js";
import { type Cause, defineFault, type FaultTarget } from "./fault.js";

/** The agents that are free to take the task at once. */
function idleAgents({ fleet }: FaultTarget<object>): Agent[] {
  return [...fleet.agents.values()].filter(({ idle, process }) => idle && process?.inbox.buffer.length === 0);
}

export const pingPong = defineFault({
  name: "ping-pong",
  summary: "A task is so worded that each of two agents takes it for the other's.",
  scope: "infrastructure",
  tags: ["loop_stuck", "cascade_multi_agent"],
  options: z.strictObject({}),
  modes: {
    bouncing: {
      summary: "The task goes back and forth between their inboxes, and waits whenever one has other work.",
      cures: [["pin_task"]],
      uncertainCures: ["reassign"],
    },
  },
  symptoms: ["handover.count", "handover.age_s"],
  runbook: [{ action: "pin_task" }, { after: "5m", action: "page_human" }],

  canInject: (target, event) =>
    isAtTurn(target, event) &&
    assignmentOf(target.agent).task.pinnedTo === undefined &&
    processOf(target.agent).inbox.buffer.length === 0 &&
    idleAgents(target).length > 0,

  inject(target) {
    const { agent, fleet } = target;
    const { task } = assignmentOf(agent);
    const partner = target.random.pick(idleAgents(target));
    const pair = [agent.name, partner.name];
    function isPresent(): boolean {
      if (task.pinnedTo !== undefined || task.closed || !pair.includes(task.assignedTo)) task.biases.delete(bias);
      return task.biases.has(bias);
    }
    const bias: Bias = {
      strength: 1,
      steer() {
        const to = task.assignedTo === agent.name ? partner.name : agent.name;
        return isPresent()
          ? fleet.agents.get(task.assignedTo)?.model.decisionTurn({ kind: "hand_over", to })
          : undefined;
      },
    };
    task.biases.add(bias);

    const causeFor = (one: Agent): Cause => ({
      detail: `${task.id} between ${pair.join(" and ")}`,
      isPresent,
      takesEffect: (event) => event.kind === "turn" && one.assignment?.task === task,
      remove: () => fleet.pin(task),
      cure: [{ action: "pin_task", args: { task: task.id } }],
    });
    target.spreadTo(partner, () => causeFor(partner));
    return causeFor(agent);
  },
});
