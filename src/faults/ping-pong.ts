import { z } from "zod";
import type { Agent } from "../fleet/agent/agent.js";
import type { Notion } from "../fleet/model/turn.js";
import { assignmentOf, atTurn, processOf } from "./common/opportunities.js";
import { type Cause, defineFault, type Site } from "./fault.js";

/** Those that are free to take the task at once. */
function idleAgents({ fleet }: Site<object>): Agent[] {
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

  opportunity: (site, moment) =>
    atTurn(site, moment) &&
    assignmentOf(site.agent).task.pinnedTo === undefined &&
    processOf(site.agent).inbox.buffer.length === 0 &&
    idleAgents(site).length > 0,

  inject(site) {
    const { agent, fleet } = site;
    const { task } = assignmentOf(agent);
    const partner = site.chance.pick(idleAgents(site));
    const pair = [agent.name, partner.name];
    function present(): boolean {
      if (task.pinnedTo !== undefined || task.closed || !pair.includes(task.assignedTo)) task.notions.delete(notion);
      return task.notions.has(notion);
    }
    const notion: Notion = {
      grip: 1,
      steer() {
        const to = task.assignedTo === agent.name ? partner.name : agent.name;
        return present() ? fleet.agents.get(task.assignedTo)?.model.decide({ kind: "hand_over", to }) : undefined;
      },
    };
    task.notions.add(notion);

    const causeFor = (one: Agent): Cause => ({
      detail: `${task.id} between ${pair.join(" and ")}`,
      present,
      strikes: (moment) => moment.kind === "turn" && one.assignment?.task === task,
      lift: () => fleet.pin(task),
      cure: [{ action: "pin_task", args: { task: task.id } }],
    });
    site.spreadTo(partner, () => causeFor(partner));
    return causeFor(agent);
  },
});
