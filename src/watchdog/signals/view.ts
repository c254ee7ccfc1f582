import type {
  HeartbeatEvent,
  InboxEvent,
  LogEvent,
  RolloutEvent,
  StatusEvent,
  TaskEvent,
  Telemetry,
} from "../../protocol/telemetry.js";
import { Recent, Tally } from "./history.js";
import { StepView } from "./steps.js";

const DENIAL = /denied|not (allowed|permitted)/i;
/** A pod that goes this soon after a `restart` went because of it. */
const RESTART_TAKES_S = 30;

/** All that a monitor knows of one agent: its latest telemetry, and a little of what came before. */
export class AgentView {
  heartbeat: HeartbeatEvent | undefined;
  status: StatusEvent | undefined;
  inbox: InboxEvent | undefined;
  rollout: RolloutEvent | undefined;
  steps = new StepView(undefined, 0);
  activeSince = 0;
  /** The MCP servers that the latest status shows as disconnected. */
  disconnected: string[] = [];
  mcpRetries = 0;
  behindAfterCommit = 0;
  /** Unfinished tasks, with their deadlines in run time. */
  readonly tasks = new Map<string, { latest: TaskEvent; deadline: number }>();
  readonly completed = new Recent<{ id: string; t: number }>(50);
  setbackAt: number | undefined;
  readonly denials = new Tally(300);
  private readonly recentDenials = new Recent<LogEvent>(50);
  readonly errors = new Tally(300);
  readonly mcpErrors = new Tally(300);
  unschedulableSince: number | undefined;
  podLostAt: number | undefined;
  remedyAt: number | undefined;
  private readyPod: string | undefined;
  private restartAt = -Infinity;

  /** `owners` is shared by all views, since only the new owner's telemetry shows that a task has changed hands. */
  constructor(private readonly owners: Map<string, AgentView>) {}

  observe(event: Telemetry): void {
    switch (event.type) {
      case "heartbeat":
        if (event.status === "idle") this.steps.rest();
        else if (this.heartbeat?.status !== "active") this.activeSince = event.t;
        this.heartbeat = event;
        return;
      case "step":
        if (event.session_id !== this.steps.session) this.steps = new StepView(event.session_id, event.t);
        this.steps.observe(event);
        return;
      case "status":
        return this.observeStatus(event);
      case "inbox":
        this.inbox = event;
        return;
      case "task":
        return this.observeTask(event);
      case "log":
        if (DENIAL.test(event.message)) this.observeDenial(event);
        if (event.level !== "error") return;
        this.errors.add(event.t);
        if (event.message.includes("MCP error")) this.mcpErrors.add(event.t);
        return;
      case "rollout":
        return this.observeRollout(event);
      case "remedy":
        if (event.result !== "applied") return;
        this.remedyAt = event.t;
        if (event.action === "restart") this.restartAt = event.t;
    }
  }

  /** How many of the last 5 minutes' denials have the words of the latest. */
  sameDenials(t: number): number {
    const count = this.denials.at(t);
    if (count === 0) return 0;
    const recent = this.recentDenials.values.slice(-count);
    return recent.filter(({ message }) => message === recent.at(-1)?.message).length;
  }

  private observeDenial(denial: LogEvent): void {
    this.denials.add(denial.t);
    this.recentDenials.add(denial);
  }

  private observeStatus(status: StatusEvent): void {
    const before = this.status?.git;
    const { git } = status;
    if (git !== undefined && before !== undefined) {
      // A commit comes with a pull. Commits that were missing both before and after it were not pulled.
      if (git.last_commit_at !== before.last_commit_at) {
        this.behindAfterCommit = git.behind < before.behind ? 0 : before.behind;
      } else if (git.behind < before.behind) {
        this.behindAfterCommit = 0;
      }
    }
    this.status = status;
    this.disconnected.length = 0;
    this.mcpRetries = 0;
    for (const connection of status.mcp_status?.connections ?? []) {
      if (connection.status === "disconnected") this.disconnected.push(connection.server);
      this.mcpRetries = Math.max(this.mcpRetries, connection.retry_count);
    }
  }

  private observeTask(task: TaskEvent): void {
    const known = this.tasks.get(task.task_id);
    if (known === undefined) this.owners.get(task.task_id)?.tasks.delete(task.task_id);
    else if (task.progress_percent < known.latest.progress_percent) this.setbackAt = task.t;
    if (task.status === "completed") {
      this.owners.delete(task.task_id);
      this.tasks.delete(task.task_id);
      this.completed.add({ id: task.task_id, t: task.t });
    } else {
      const deadline = known?.deadline ?? task.t + Date.parse(task.sla_deadline) / 1000 - task.ts;
      this.tasks.set(task.task_id, { latest: task, deadline });
      this.owners.set(task.task_id, this);
    }
  }

  private observeRollout(rollout: RolloutEvent): void {
    const before = this.rollout;
    this.rollout = rollout;
    const waiting = rollout.pods.some(({ reason }) => reason === "Unschedulable");
    this.unschedulableSince = waiting ? (this.unschedulableSince ?? rollout.t) : undefined;
    // The process has gone, and its calls with it.
    if (before !== undefined && rollout.ready < before.ready) this.steps = new StepView(undefined, rollout.t);

    const { readyPod } = this;
    const staying = rollout.pods.filter(({ reason }) => reason !== "Terminating").map(({ name }) => name);
    if (readyPod !== undefined && !staying.includes(readyPod) && staying.some((name) => sameTemplate(name, readyPod))) {
      if (rollout.t - this.restartAt >= RESTART_TAKES_S) this.podLostAt = rollout.t;
      this.readyPod = undefined;
    }
    if (rollout.ready > 0)
      this.readyPod = rollout.pods.find((pod) => pod.phase === "Running" && pod.reason === null)?.name;
  }
}

/** A pod's name ends in its template's hash and a suffix of its own. */
function sameTemplate(one: string, other: string): boolean {
  return one.slice(0, one.lastIndexOf("-")) === other.slice(0, other.lastIndexOf("-"));
}
