import type { Action, ArgsOf } from "../protocol/control.js";
import { canonical, formatDuration } from "../protocol/values.js";
import type { Agent } from "./agent.js";
import type { Process } from "./process.js";
import { refreshState } from "./refresh.js";
import { type Routine, waitFor } from "./routine.js";

const DEFAULT_ACK_WAIT_S = 30 * 60;

/** What the `remedy` event will say. */
export interface Answer {
  result: "applied" | "refused";
  message: string;
}

export const applied = (message: string): Answer => ({ result: "applied", message });
export const refused = (message: string): Answer => ({ result: "refused", message });

type Effect<Target, A extends Action> = (target: Target, args: ArgsOf<A>) => Answer | Routine<Answer>;

/** Remedies that the agent's own process carries out. It starts no step while one is under way. */
export const processRemedies = {
  nudge(process): Answer {
    const { context } = process.session;
    if (process.assignment === undefined) return refused("The agent is idle");
    if (context.doubt <= process.agent.world.spec.model.heeds_nudge) context.doubt = 0;
    context.urged = true;
    process.interrupt();
    return applied("Interrupted the turn");
  },

  context_reset(process, { preserve_task = true }): Answer {
    process.interrupt();
    if (preserve_task) process.assignment?.save();
    else process.assignment?.redoFrom(0, "the session was reset without its task");
    process.replaceSession();
    return applied("Started a new session");
  },

  mcp_restart({ tools }, { server = "all" }): Answer {
    const servers = [...tools.connections.keys()];
    const chosen = canonical(server, [...servers, "all"]);
    if (chosen === undefined) return refused(`There is no server ${server}. The agent has ${servers.join(", ")}`);
    const restarted = chosen === "all" ? servers : [chosen];
    for (const name of restarted) tools.reconnect(name);
    return applied(`Restarted ${restarted.join(", ")}`);
  },

  workspace_sync(process, { strategy = "rebase" }): Answer {
    const { workspace } = process.agent;
    const { behind } = workspace;
    workspace.followsMain = true;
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

  *state_refresh(process): Routine<Answer> {
    return applied(`Copies of finished or duplicate work dropped: ${yield* refreshState(process)}`);
  },

  grant_permission({ agent }, { tool = agent.permissions.lastRefused }): Answer {
    if (tool === undefined) return refused("No tool has been refused, and none was named");
    agent.permissions.grant(tool);
    return applied(`Allowed ${tool}`);
  },

  reassign(process, { to }): Answer {
    const { assignment, agent } = process;
    if (assignment === undefined) return refused("The agent has no task in hand");
    if (assignment.duplicate)
      return refused(`The record of ${assignment.task.id} says that it is not this agent's to do`);
    const able = agent.team.ableToTake(assignment.task).filter((name) => name !== agent.name);
    const successor = to === undefined ? able[0] : canonical(to, able);
    if (successor === undefined) return refused(`Agents that may do this task: ${able.join(", ") || "none"}`);
    process.interrupt();
    assignment.handOver(successor);
    process.assignment = undefined;
    // An agent that is left with nothing to do is well again once the work that it gave up goes on.
    assignment.task.onProgress = (): void => {
      if (process.responsive && process.assignment === undefined) agent.moments.announce({ kind: "progress" });
    };
    return applied(`Handed ${assignment.task.id} to ${successor}`);
  },
} satisfies { [A in Action]?: Effect<Process, A> };

/** Remedies that work on the infrastructure, whatever state the process is in. */
export const infrastructureRemedies = {
  restart({ world, name, process }): Answer {
    if (process === undefined) return refused("The agent has no running pod");
    world.cluster.deletePod(name);
    return applied(`Deleted pod ${process.pod.name}`);
  },

  *set_ack_wait({ world, name }, { ack_wait = DEFAULT_ACK_WAIT_S }): Routine<Answer> {
    if (ack_wait < 1) return refused("The ack wait must be at least 1s");
    // While a consumer has a backoff, JetStream ignores its ack wait.
    const change = { ack_wait_s: ack_wait, backoff_s: [] };
    const refusal = yield* waitFor<string | undefined>((resume) => world.broker.inboxes.update(name, change, resume));
    return refusal === undefined ? applied(`The ack wait is ${formatDuration(ack_wait)}`) : refused(refusal);
  },

  set_strategy({ world, name }, { strategy = "Recreate" }): Answer {
    world.cluster.setStrategy(name, strategy);
    return applied(`The strategy is ${strategy}`);
  },
} satisfies { [A in Action]?: Effect<Agent, A> };
