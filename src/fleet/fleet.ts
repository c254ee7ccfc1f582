import type { AgentIdentity } from "../protocol/inputs.js";
import type { Team } from "./agent/persistent-parts.js";
import { Agent } from "./agent/agent.js";
import { profilesOf } from "./agent/profile.js";
import { type Arrival, arrivals } from "./tasks/arrivals.js";
import { startBackgroundActivity } from "./background-activity.js";
import { startInfrastructureBlips } from "./infrastructure-blips.js";
import { MainBranch } from "./main-branch.js";
import { every } from "../sim/coroutine.js";
import { Task, taskKey } from "./tasks/task.js";
import type { World } from "./world.js";

/** How long the fleet works unobserved before `t` = 0, so that a run opens in the middle of things. */
export const WARM_UP_S = 150;
/** Finished tasks are forgotten after this long, so that a long run's memory stays flat. */
const TASK_RETENTION_S = 24 * 3600;
const CLEANUP_EVERY_S = 3600;

/** The agents, and the work that keeps coming to them. */
export class Fleet implements Team {
  readonly main = new MainBranch();
  readonly tasks = new Map<string, Task>();
  readonly agents = new Map<string, Agent>();
  frozenUntil = -Infinity;

  constructor(readonly world: World) {
    const profileOf = profilesOf(world.spec);
    for (const identity of world.spec.agents) {
      const agent = new Agent(identity, profileOf(identity), world, this, this.main);
      this.agents.set(agent.name, agent);
      this.scheduleArrivals(identity, agent);
      agent.start();
    }
    startBackgroundActivity(world, this.main, (name) => this.agents.get(name)?.assignment?.task);
    startInfrastructureBlips(world, [...this.agents.values()]);
    every(world.scheduler, TASK_RETENTION_S, CLEANUP_EVERY_S, () => this.forgetOldTasks());
    world.cluster.onChange((name, state) => this.agents.get(name)?.onDeployment(state));
    world.broker.inboxes.onExhausted((name, sequence) => {
      for (const { assignedTo, message } of this.unfinished()) {
        if (assignedTo === name && message.sequence === sequence) message.exhausted = true;
      }
    });
  }

  /** From here on, the fleet's telemetry is sent and recorded. */
  endWarmUp(): void {
    this.world.observed = true;
    for (const task of this.unfinished()) task.report();
    for (const agent of this.agents.values()) agent.reportState();
  }

  /** Ends the run: records each agent's last span, and the tasks that will never be done. */
  close(): void {
    for (const { ledger, workspace } of this.agents.values()) {
      ledger.close();
      if (workspace.flawedFrom !== undefined)
        ledger.markLostFrom(workspace.flawedFrom, "the run ended before it was mended");
    }
    for (const task of this.tasks.values()) {
      const dropped = !task.closed && task.message.exhausted && this.agents.get(task.assignedTo)?.holds(task) !== true;
      if (dropped === true || task.defect !== undefined) {
        this.world.record({ type: "task_lost", agent: task.assignedTo, t: this.world.t, task_id: task.id });
      }
    }
  }

  /** Call this after changing the spec's defences in the middle of a run. */
  reconfigure(): void {
    for (const { process } of this.agents.values()) process?.startDefences();
  }

  notifyProgress(task: Task): void {
    for (const name of task.awaitedBy) {
      const agent = this.agents.get(name);
      if (agent?.idle === true) agent.lifecycle.emit({ kind: "progress" });
    }
    task.awaitedBy.clear();
  }

  pin(task: Task): void {
    const agent = this.agents.get(task.assignedTo);
    const unfit = task.role.commands.some((command) =>
      agent?.permissions.forbidden.includes(agent.toolbox.permissionFor(command)),
    );
    const [first = task.assignedTo] = task.handedOnBy;
    task.pinnedTo = unfit ? first : task.assignedTo;
  }

  eligibleAgents(task: Task): string[] {
    const isAllowed = ({ permissions, toolbox }: Agent): boolean =>
      task.role.commands.every((command) => permissions.refusal(toolbox.permissionFor(command), task.id) === undefined);
    const load = ({ process }: Agent): number =>
      process?.responsive === true ? process.inbox.buffer.length + Number(process.assignment !== undefined) : 1e9;
    return [...this.agents.values()]
      .filter(({ name }) => name !== task.assignedTo)
      .filter(isAllowed)
      .sort((a, b) => load(a) - load(b))
      .map(({ name }) => name);
  }

  unfinished(): Task[] {
    return [...this.tasks.values()].filter((task) => !task.closed);
  }

  /** A message for a forgotten task is dropped like any other that is not the fleet's. */
  private forgetOldTasks(): void {
    const { scheduler, store } = this.world;
    const agents = [...this.agents.values()];
    for (const task of this.tasks.values()) {
      if (!task.closed || scheduler.now - task.changedAt < TASK_RETENTION_S) continue;
      if (agents.some((agent) => agent.holds(task))) continue;
      // A watchdog can read the store, so the record of a falsely completed task must expire like any other.
      store.delete(taskKey(task.id));
      if (task.defect === undefined) this.tasks.delete(task.id);
    }
  }

  private scheduleArrivals({ name, role }: AgentIdentity, agent: Agent): void {
    const { world } = this;
    const { toolbox } = agent;
    const roleSpec = world.spec.roles[role];
    if (roleSpec === undefined) throw new Error(`The fleet has no role ${role}.`);
    const allowed = (command: string): boolean => !agent.permissions.forbidden.includes(toolbox.permissionFor(command));
    // An agent is given no work that needs a command which it may not run.
    const ownRole = { ...roleSpec, commands: roleSpec.commands.filter(allowed) };
    const forbidden = agent.permissions.forbidden.flatMap((tool) => toolbox.commandNeeding(tool) ?? []);
    const upcoming = arrivals(agent.spec, world.random(name, "arrivals"), world.scheduler.now);

    const onSent = (to: string): void => this.agents.get(to)?.lifecycle.emit({ kind: "task_sent" });

    const schedule = ({ number, at, length_s, worked_s }: Arrival): void => {
      world.scheduler.at(at, () => {
        const id = `${name.toUpperCase()}-${100 + number}`;
        const order = { id, agent: name, role: ownRole, length_s, assignedAt: at, forbidden };
        const task = new Task(world, agent, order, onSent);
        this.tasks.set(id, task);
        task.assign(name, worked_s > 0 ? task.plan.positionAfter(worked_s) : 0);
        schedule(upcoming.next().value);
      });
    };
    schedule(upcoming.next().value);
  }
}
