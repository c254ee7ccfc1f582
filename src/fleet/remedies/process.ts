import type { Action } from "../../protocol/control.js";
import { canonical } from "../../text/names.js";
import type { Process } from "../agent/process.js";
import { refreshState } from "./drop-stale-tasks.js";
import type { Routine } from "../../sim/coroutine.js";
import { type RemedyOutcome, applied, type RemedyEffect, NO_STORE, NOT_RESPONDING, refused } from "./outcome.js";

/** Remedies that the agent's own process carries out. It starts no step while one is under way. */
export const processRemedies = {
  nudge(process): RemedyOutcome {
    const { context } = process.session;
    if (process.assignment === undefined) return refused("The agent is idle");
    const { heeds_nudge } = process.agent.spec.model;
    for (const bias of context.biases) if (bias.strength <= heeds_nudge) context.biases.delete(bias);
    context.nudged = true;
    process.interrupt();
    return applied("Interrupted the turn");
  },

  context_reset(process, { preserve_task = true }): RemedyOutcome {
    process.interrupt();
    if (preserve_task) process.assignment?.save();
    else process.assignment?.redoFrom(0, "the session was reset without its task");
    process.replaceSession();
    return applied("Started a new session");
  },

  mcp_restart({ tools }, { server = "all" }): RemedyOutcome {
    const servers = [...tools.connections.keys()];
    const chosen = canonical(server, [...servers, "all"]);
    if (chosen === undefined) return refused(`There is no server ${server}. The agent has ${servers.join(", ")}`);
    const restarted = chosen === "all" ? servers : [chosen];
    for (const name of restarted) tools.reconnect(name);
    return applied(`Restarted ${restarted.join(", ")}`);
  },

  workspace_sync(process, { strategy = "rebase" }): RemedyOutcome {
    const { workspace } = process.agent;
    const { behind } = workspace;
    workspace.pullBlocks.clear();
    workspace.restore();
    const conflictFrom = workspace.pull();
    const redoFrom = strategy === "reset" ? 0 : conflictFrom;
    process.session.context.knowsFiles = false;
    if (redoFrom !== undefined && process.assignment !== undefined) {
      process.interrupt();
      process.session.context.obstacle = undefined;
      process.assignment.redoFrom(redoFrom, "the workspace was brought up to main");
    }
    return applied(`Commits brought in: ${behind}`);
  },

  *state_refresh(process): Routine<RemedyOutcome> {
    if (!(yield* process.agent.store.reach())) return NO_STORE;
    return applied(`Copies of finished or duplicate work dropped: ${yield* refreshState(process)}`);
  },

  grant_permission({ agent }, { tool = agent.permissions.lastRefused, keep_restrictions }): RemedyOutcome {
    if (tool === undefined) return refused("No tool has been refused, and none was named");
    if (keep_restrictions && canonical(tool, agent.permissions.forbidden) !== undefined)
      return refused(`The fleet restricts ${tool} on purpose`);
    agent.permissions.grant(tool);
    return applied(`Allowed ${tool}`);
  },

  *reassign(process, { to }): Routine<RemedyOutcome> {
    if (!(yield* process.agent.store.reach())) return NO_STORE;
    if (!process.responsive) return NOT_RESPONDING;
    const { assignment, agent } = process;
    if (assignment === undefined) return refused("The agent has no task in hand");
    if (assignment.duplicate)
      return refused(`The record of ${assignment.task.id} says that it is not this agent's to do`);
    if (assignment.task.pinnedTo !== undefined) return refused(`${assignment.task.id} is pinned`);
    if (assignment.finished) return refused(`The work of ${assignment.task.id} is done`);
    const eligible = agent.team.eligibleAgents(assignment.task).filter((name) => name !== agent.name);
    const successor = to === undefined ? eligible[0] : canonical(to, eligible);
    if (successor === undefined) return refused(`Agents that may do this task: ${eligible.join(", ") || "none"}`);
    process.interrupt();
    assignment.handOver(successor);
    process.assignment = undefined;
    return applied(`Handed ${assignment.task.id} to ${successor}`);
  },

  disable_tool({ agent, tools, session }, { tool }): RemedyOutcome {
    const mcpTools = agent.toolbox.mcpToolNames;
    const suspects = [tools.openMcpCalls()[0]?.call, session.context.obstacle?.call].map((call) => call?.tool.name);
    const wanted = tool ?? [...suspects, tools.lastMcpTool].find((name) => mcpTools.includes(name ?? ""));
    const chosen = canonical(wanted ?? "", mcpTools);
    if (chosen === undefined)
      return refused(`Name one of the agent's MCP tools: ${mcpTools.join(", ") || "it has none"}`);
    agent.permissions.disabled.add(chosen);
    return applied(`Disabled ${chosen}`);
  },
} satisfies { [A in Action]?: RemedyEffect<Process, A> };
