import type { AgentView } from "./view.js";

export type SignalValue = number | string | boolean;

export interface Signal {
  type: "number" | "string" | "boolean";
  /** Empty for a field of the latest event, which means what it does in the telemetry. */
  about: string;
  /** Undefined while the signal is absent. */
  read(view: AgentView, t: number): SignalValue | undefined;
}

type Reader<T> = (view: AgentView, t: number) => T | undefined;

const number = (read: Reader<number>, about = ""): Signal => ({ type: "number", about, read });
const text = (read: Reader<string>, about = ""): Signal => ({ type: "string", about, read });
const flag = (read: Reader<boolean>, about = ""): Signal => ({ type: "boolean", about, read });

/** In whole seconds. */
const age = (since: number | undefined, t: number): number | undefined =>
  since === undefined ? undefined : Math.floor(t - since);

const taskInHand = (view: AgentView): ReturnType<AgentView["tasks"]["get"]> =>
  view.tasks.get(view.heartbeat?.task ?? "");

/** Everything that a rule can name. */
export const signals: Record<string, Signal> = {
  "heartbeat.status": text((view) => view.heartbeat?.status),
  "heartbeat.age_s": number((view, t) => age(view.heartbeat?.t, t), "Since the last heartbeat"),
  "status.age_s": number((view, t) => age(view.status?.t, t), "Since the last `status`"),

  "context_stats.context_window_max_tokens": number((view) => view.status?.context_stats.context_window_max_tokens),
  "context_stats.context_current_tokens": number((view) => view.status?.context_stats.context_current_tokens),
  "context_stats.context_usage_percent": number((view) => view.status?.context_stats.context_usage_percent),
  "context_stats.compaction_count": number((view) => view.status?.context_stats.compaction_count),
  "context_stats.tokens_since_last_compaction": number(
    (view) => view.status?.context_stats.tokens_since_last_compaction,
  ),
  "context.steady_growth": number(
    (view) => view.steps.steadyGrowth,
    "The growth in tokens that seven of the session's last eight turns reached, leaving out turns that only read or make three calls or more",
  ),
  "context.after_compaction_percent": number(({ steps, status }) => {
    if (steps.afterCompaction === undefined || status === undefined) return undefined;
    return Math.round((100 * steps.afterCompaction) / status.context_stats.context_window_max_tokens);
  }, "How full the session's last compaction left the window"),
  "context.compactions_10m": number(
    (view, t) => view.steps.compactions.at(t),
    "The session's compactions in the last 10 minutes",
  ),
  "context.quick_refills": number(
    (view) => view.steps.quickRefills,
    "Compactions in a row that each came within five turns of the one before; 0 once five turns pass without one",
  ),

  "token_rate.tokens_per_minute": number((view) => view.status?.token_rate.tokens_per_minute),
  "token_rate.tool_calls_per_minute": number((view) => view.status?.token_rate.tool_calls_per_minute),
  "token_rate.ratio": number((view) => view.status?.token_rate.ratio),
  "turn.stop_reason": text((view) => view.steps.lastStopReason, "Why the session's last turn ended"),

  "calls.open": number((view) => view.steps.open.size, "Calls that have no result yet"),
  "calls.oldest_open_s": number(
    (view, t) => age(view.steps.oldestOpen(false)?.since, t) ?? 0,
    "The age of the oldest open call, or 0",
  ),
  "calls.quiet_s": number(({ heartbeat, steps, activeSince }, t) => {
    if (heartbeat?.status !== "active" || steps.open.size > 0) return 0;
    return age(Math.max(steps.lastActionAt, activeSince), t);
  }, "How long the agent has been active with no call open, made or answered, and no compaction"),
  "calls.errors_in_10": number(
    (view) => view.steps.errorsIn10,
    "Errors among the session's last ten results, MCP's left out",
  ),
  "calls.since_error_s": number((view, t) => age(view.steps.lastErrorAt, t), "Since the last of those errors"),
  "calls.repeats": number(
    (view) => view.steps.repeats.times,
    "How many times in a row the latest cycle of 1 to 5 calls has come, with the same arguments and results",
  ),
  "calls.polling": flag(
    (view) => view.steps.repeats.polling,
    "Whether that cycle waits: it sleeps, its result says that work is under way, or it succeeds at 15 s a call or slower",
  ),

  "mcp.disconnected": number(
    (view) => view.status?.mcp_status && view.disconnected.length,
    "Servers that the latest `status` shows as disconnected",
  ),
  "mcp.retry_count": number(
    (view) => view.status?.mcp_status && view.mcpRetries,
    "The highest `retry_count` of any server",
  ),
  "mcp.oldest_open_s": number(
    (view, t) => age(view.steps.oldestOpen(true)?.since, t) ?? 0,
    "The age of the oldest open MCP call, or 0",
  ),
  "mcp.error_streak": number((view) => view.steps.mcpErrorStreak, "MCP calls that have failed in a row"),
  "mcp.suspect": text(({ disconnected, steps }) => {
    if (disconnected.length > 1) return "all";
    return disconnected[0] ?? steps.oldestOpen(true)?.server ?? steps.lastServer ?? "all";
  }, "The server that is disconnected, or else has the oldest open call, or else was called last; `all` for several or none"),

  "git.ahead": number((view) => view.status?.git?.ahead),
  "git.behind": number((view) => view.status?.git?.behind),
  "git.behind_after_commit": number(
    (view) => view.status?.git && view.behindAfterCommit,
    "Commits of main that were missing before the agent's last commit and pull, and still are",
  ),

  "log.denials_5m": number((view, t) => view.denials.at(t), "Log lines of the last 5 minutes that speak of a denial"),
  "log.denial_age_s": number((view, t) => age(view.denials.last, t), "Since the last such line"),
  "log.same_denials_5m": number((view, t) => view.sameDenials(t), "Of those lines, the ones worded as the last"),
  "log.errors_5m": number((view, t) => view.errors.at(t), "Log lines of level `error` in the last 5 minutes"),
  "log.mcp_errors_5m": number((view, t) => view.mcpErrors.at(t), "Of those, the ones that say `MCP error`"),

  "task.priority": text((view) => taskInHand(view)?.latest.priority),
  "task.progress_percent": number((view) => taskInHand(view)?.latest.progress_percent),
  "task.progress_age_s": number(
    (view, t) => age(taskInHand(view)?.latest.t, t),
    "Since the record of the task in hand changed",
  ),
  "task.setback_s": number((view, t) => age(view.setbackAt, t), "Since a task's progress last went backwards"),
  "task.repeated": flag(({ heartbeat, completed, tasks }) => {
    const id = heartbeat?.task;
    if (heartbeat === undefined || typeof id !== "string" || tasks.has(id)) return heartbeat && false;
    return completed.values.some((done) => done.id === id && done.t < heartbeat.t);
  }, "Whether the last heartbeat names a task that was already completed"),
  "task.overdue_s": number((view, t) => {
    let latest: number | undefined;
    for (const { deadline } of view.tasks.values()) if (deadline <= t) latest = Math.max(latest ?? deadline, deadline);
    return age(latest, t);
  }, "Since an unfinished task last passed its SLA deadline"),

  "inbox.num_pending": number((view) => view.inbox?.num_pending),
  "inbox.num_ack_pending": number((view) => view.inbox?.num_ack_pending),
  "inbox.num_redelivered": number((view) => view.inbox?.num_redelivered),
  "inbox.num_exhausted": number((view) => view.inbox?.num_exhausted),
  "inbox.ack_wait_s": number((view) => view.inbox?.ack_wait_s),
  "inbox.max_deliver": number((view) => view.inbox?.max_deliver),

  "rollout.strategy": text((view) => view.rollout?.strategy),
  "rollout.replicas": number((view) => view.rollout?.replicas),
  "rollout.updated": number((view) => view.rollout?.updated),
  "rollout.ready": number((view) => view.rollout?.ready),
  "rollout.unschedulable_s": number(
    (view, t) => view.rollout && (age(view.unschedulableSince, t) ?? 0),
    "How long some pod has been unschedulable, or 0",
  ),
  "rollout.pod_lost_s": number(
    (view, t) => age(view.podLostAt, t),
    "Since a ready pod was replaced by one of the same version, with no `restart` to explain it",
  ),

  "remedy.age_s": number((view, t) => age(view.remedyAt, t), "Since a remedy was last applied"),
};
