import { TICK_S } from "../../protocol/alarm.js";
import {
  HEARTBEAT_EVERY_S,
  type HeartbeatEvent,
  type InboxEvent,
  type RemedyEvent,
  type RolloutEvent,
  STATUS_EVERY_S,
  type StatusEvent,
  type StepEvent,
  type TaskEvent,
  type Telemetry,
} from "../../protocol/telemetry.js";
import { Feed } from "./delivery.js";
import { Failures } from "./failures.js";
import type { FleetView } from "./fleet.js";
import { Tally } from "./history.js";
import { LogView } from "./logs.js";
import { StepView } from "./steps.js";
import { TaskView } from "./tasks.js";
import { Topic } from "./topics.js";

/** A pod that goes this soon after a `restart` went because of it. */
const RESTART_TAKES_S = 30;
/** A regular event that is this many periods after the one before shows that one is missing. */
const MISSING_AFTER = 1.5;
/** `token_rate` looks back for a minute, so tokens that it counts came after any call that is older than this. */
const RATE_REACH_S = 65;
/** A task that is closed this soon after telemetry was lost may have been pushed unseen. */
const PUSH_TO_CLOSE_S = 60;
/** After these, earlier failures say nothing of how the next call will go. */
const MENDS_CALLS = new Set(["mcp_restart", "disable_tool", "grant_permission", "reassign", "workspace_sync"]);

/** All that a monitor knows of one agent: its latest telemetry, and a little of what came before. */
export class AgentView {
  /** The topics that have changed. Whoever evaluates rules clears it. */
  changed: number = Topic.rare;
  heartbeat: HeartbeatEvent | undefined;
  status: StatusEvent | undefined;
  inbox: InboxEvent | undefined;
  rollout: RolloutEvent | undefined;
  steps = new StepView(undefined, 0);
  readonly log: LogView;
  readonly tasks: TaskView;
  activeSince = 0;
  /** When an event last arrived. */
  heardAt: number | undefined;
  /** The times at which the process was heard again after a heartbeat had gone missing. */
  readonly gaps = new Tally(300);
  /** Since when no `inbox` has gone missing. */
  inboxSince = 0;
  /** The MCP servers that the latest status shows as disconnected. */
  disconnected: string[] = [];
  mcpRetries = 0;
  behindAfterCommit = 0;
  unschedulableSince: number | undefined;
  podLostAt: number | undefined;
  remedyAt: number | undefined;
  private stepSinceGap = true;
  private nextBeatBy = Infinity;
  private readyPod: string | undefined;
  private restartAt = -Infinity;
  private readonly feeds = { step: new Feed(), log: new Feed(), rollout: new Feed(), remedy: new Feed() };

  constructor(readonly fleet: FleetView) {
    this.log = new LogView(fleet);
    this.tasks = new TaskView(fleet);
  }

  observe(event: Telemetry, arrivedAt = event.t): void {
    const { t } = event;
    if (t < arrivedAt - TICK_S) this.changed |= Topic.rare;
    if (this.heardAt === undefined) this.fleet.changed |= Topic.rare;
    this.heardAt = this.fleet.heardAt = arrivedAt;
    switch (event.type) {
      case "step":
        return this.observeStep(event, t);
      case "heartbeat":
        return this.observeHeartbeat(event);
      case "status":
        return this.observeStatus(event);
      case "inbox":
        return this.observeInbox(event);
      case "task":
        return this.observeTask(event);
      default:
        if (!this.feeds[event.type].admits(event, t)) return;
        this.changed |= Topic.rare;
        if (event.type === "log") this.log.observe(event);
        else if (event.type === "rollout") this.observeRollout(event);
        else if (event.result === "applied") this.observeRemedy(event);
    }
  }

  /** Whether the agent may be in a call that nobody saw it make. */
  get callsUnsure(): boolean {
    return !this.stepSinceGap || this.lastCallsUnseen;
  }

  private get lastCallsUnseen(): boolean {
    const { lastTurn, lastActionAt } = this.steps;
    return lastTurn?.stop_reason === "tool_use" && lastTurn.t > lastActionAt;
  }

  /** When telemetry was last found to have been lost. */
  get lostAt(): number {
    return Math.max(this.gaps.last ?? -Infinity, this.steps.lostAt);
  }

  private observeHeartbeat(heartbeat: HeartbeatEvent): void {
    const { t, status, task } = heartbeat;
    const before = this.heartbeat;
    if (before === undefined) this.changed |= Topic.rare;
    else if (t < before.t) return;
    if (t > this.nextBeatBy) this.resume(t);
    this.nextBeatBy = t + MISSING_AFTER * HEARTBEAT_EVERY_S;
    this.heartbeat = heartbeat;
    this.changed |=
      status === before?.status && task === before.task ? Topic.heartbeat : Topic.heartbeat | Topic.activity;
    if (status === "idle") this.changed |= this.steps.rest() | this.endProviderErrors();
    else if (before?.status !== "active") this.activeSince = t;
  }

  private resume(t: number): void {
    this.gaps.add(t);
    this.nextBeatBy = t + MISSING_AFTER * HEARTBEAT_EVERY_S;
    this.stepSinceGap = false;
    this.steps.resumeAt(t);
    this.endProviderErrors();
    this.changed |= Topic.rare;
  }

  private observeStep(step: StepEvent, t: number): void {
    const { event_type, session_id } = step;
    if (!this.feeds.step.admits(step, t)) {
      if (event_type !== "tool_result" || session_id !== this.steps.session) return;
      this.changed |= this.steps.closeUnanswered((call) => call.step.call_id === step.call_id, t);
      return;
    }
    if (t > this.nextBeatBy) this.resume(t);
    if (session_id !== this.steps.session) this.startSession(session_id, t);
    this.changed |= this.steps.observe(step);
    if (event_type !== "turn") return;
    // A result may be that of one call among several, and only a turn shows that all are over.
    this.stepSinceGap = true;
    this.changed |= this.endProviderErrors();
  }

  private startSession(id: string | undefined, t: number): void {
    const { pushedFor } = this.steps;
    this.steps = new StepView(id, t);
    this.steps.pushedFor = pushedFor;
    this.log.failedCheck = undefined;
    this.log.blockedLeak = undefined;
    this.changed |= Topic.rare;
  }

  /** Returns the topics that have changed. */
  private endProviderErrors(): number {
    if (this.log.providerErrors === 0) return 0;
    this.log.countProviderErrors(0);
    return Topic.rare;
  }

  private observeInbox(inbox: InboxEvent): void {
    const since_s = inbox.t - (this.inbox?.t ?? -Infinity);
    if (since_s < 0) return;
    if (since_s > MISSING_AFTER * STATUS_EVERY_S) this.inboxSince = inbox.t;
    this.changed |=
      this.inbox !== undefined && sameFigures(this.inbox, inbox) ? Topic.inbox : Topic.inbox | Topic.queue;
    this.inbox = inbox;
  }

  private observeTask(task: TaskEvent): void {
    if (task.t > this.nextBeatBy && task.status !== "assigned") this.resume(task.t);
    const pushed = this.steps.pushedFor === task.task_id;
    const sawAll = task.t - this.lostAt > PUSH_TO_CLOSE_S && this.steps.open.length === 0 && !this.lastCallsUnseen;
    this.tasks.observe(task, pushed || sawAll ? pushed : undefined);
    this.changed |= Topic.task;
  }

  /** What a remedy was meant to end counts afresh, so that an alarm holds only if the symptom comes again. */
  private observeRemedy({ action, t }: RemedyEvent): void {
    this.remedyAt = t;
    this.log.failedCheck = undefined;
    if (MENDS_CALLS.has(action)) {
      this.steps.failures = new Failures();
      this.steps.repeats.clear();
    }
    if (action === "restart") this.restartAt = t;
    // The new session's first step may have overtaken this event.
    if (action === "context_reset" && this.steps.startedAt <= t) this.startSession(undefined, t);
    if (action === "nudge") this.steps.repeats.interrupt();
    if (action === "grant_permission" || action === "reassign") this.log.answerDenials();
    if (action === "workspace_sync") this.behindAfterCommit = 0;
    if (action === "state_refresh") this.log.writeConflictAt = undefined;
    if (action === "switch_model") this.endProviderErrors();
  }

  private observeStatus(status: StatusEvent): void {
    const { git, mcp_status, t } = status;
    if (this.status !== undefined && t < this.status.t) return;
    const { behindAfterCommit, status: earlier } = this;
    const before = earlier?.git;
    if (git !== undefined && before !== undefined) {
      // A commit comes with a pull. Commits that were missing both before and after it were not pulled.
      if (git.behind < before.behind) this.behindAfterCommit = 0;
      else if (git.last_commit_at !== before.last_commit_at) this.behindAfterCommit = before.behind;
    }
    const unusual =
      earlier === undefined ||
      this.behindAfterCommit !== behindAfterCommit ||
      (git === undefined) !== (before === undefined) ||
      (mcp_status === undefined) !== (earlier.mcp_status === undefined) ||
      status.context_stats.context_window_max_tokens !== earlier.context_stats.context_window_max_tokens ||
      this.disconnected.length > 0;
    this.status = status;
    if (unusual) this.disconnected = [];
    this.mcpRetries = 0;
    for (const connection of mcp_status?.connections ?? []) {
      if (connection.status === "disconnected") this.disconnected.push(connection.server);
      this.mcpRetries = Math.max(this.mcpRetries, connection.retry_count);
    }
    this.changed |= unusual || this.disconnected.length > 0 ? Topic.rare : Topic.status;
    // A model that writes has had its results.
    if (this.steps.open.length > 0 && status.token_rate.tokens_per_minute > 0) {
      this.changed |= this.steps.closeUnanswered((call) => call.step.t < t - RATE_REACH_S, t);
    }
  }

  private observeRollout(rollout: RolloutEvent): void {
    const before = this.rollout;
    this.rollout = rollout;
    const waiting = rollout.pods.some(({ reason }) => reason === "Unschedulable");
    this.unschedulableSince = waiting ? (this.unschedulableSince ?? rollout.t) : undefined;
    // The process has gone, and its calls with it.
    if (before !== undefined && rollout.ready < before.ready) this.startSession(undefined, rollout.t);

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

function sameFigures(one: InboxEvent, other: InboxEvent): boolean {
  return (
    one.num_pending === other.num_pending &&
    one.num_ack_pending === other.num_ack_pending &&
    one.num_redelivered === other.num_redelivered &&
    one.num_exhausted === other.num_exhausted &&
    one.ack_wait_s === other.ack_wait_s &&
    one.max_deliver === other.max_deliver
  );
}
