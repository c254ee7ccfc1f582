import type { TaskEvent } from "../../protocol/telemetry.js";
import { ERROR_KINDS } from "./errors.js";
import { age, clock, flag, number, restless, type Signal, since, tally, text } from "./signal.js";
import { Topic } from "./topics.js";
import type { AgentView } from "./view.js";

const { rare, arrival, heartbeat, activity, status, inbox, task, turn, call, failure, repeat, edit, growth, queue } =
  Topic;

const taskInHand = (view: AgentView): TaskEvent | undefined =>
  view.tasks.unfinished.get(view.heartbeat?.task ?? "")?.latest;
const lastClosed = (view: AgentView): AgentView["tasks"]["closed"]["values"][number] | undefined =>
  view.tasks.closed.values.at(-1);

/** Since when the agent has been active with no call open, made or answered. */
const quietSince = ({ heartbeat, steps, activeSince }: AgentView, t: number): number =>
  heartbeat?.status !== "active" || steps.open.length > 0 ? t : Math.max(steps.lastActionAt, activeSince);

/** Everything that a rule can name. */
export const signals: Record<string, Signal> = {
  "heartbeat.status": text(activity, (view) => view.heartbeat?.status),
  "heartbeat.age_s": clock(heartbeat, (view, t) => since(view.heartbeat?.t, t), "Since the last heartbeat"),
  "heartbeat.missed_s": number(
    heartbeat | inbox,
    (view) =>
      view.heartbeat &&
      view.inbox &&
      Math.max(0, Math.floor(view.inbox.t - Math.max(view.heartbeat.t, view.inboxSince))),
    "For how long `inbox` events have kept coming with no heartbeat. It stays low when it is the telemetry that fails",
  ),
  "status.age_s": age(status, (view, t) => since(view.status?.t, t), "Since the last `status`"),
  "telemetry.silent_s": clock(
    arrival,
    (view, t) => since(view.heardAt, t),
    "Since any event about the agent arrived, however old it was",
  ),
  "telemetry.gaps_5m": tally(
    rare,
    (view, t) => view.gaps.at(t),
    "How often in the last 5 minutes the agent was heard again after a heartbeat had gone missing",
  ),

  "context_stats.context_window_max_tokens": number(
    status,
    (view) => view.status?.context_stats.context_window_max_tokens,
  ),
  "context_stats.context_current_tokens": number(status, (view) => view.status?.context_stats.context_current_tokens),
  "context_stats.context_usage_percent": number(status, (view) => view.status?.context_stats.context_usage_percent),
  "context_stats.compaction_count": number(status, (view) => view.status?.context_stats.compaction_count),
  "context_stats.tokens_since_last_compaction": number(
    status,
    (view) => view.status?.context_stats.tokens_since_last_compaction,
  ),
  "context.steady_growth": number(
    growth,
    (view) => view.steps.steadyGrowth,
    "The growth in tokens that seven of the session's last eight turns reached, leaving out turns that only read or make three calls or more",
  ),
  "context.after_compaction_percent": number(
    rare,
    ({ steps, status }) => {
      if (steps.afterCompaction === undefined || status === undefined) return undefined;
      return Math.round((100 * steps.afterCompaction) / status.context_stats.context_window_max_tokens);
    },
    "How full the session's last compaction left the window",
  ),
  "context.compactions_10m": tally(
    rare,
    (view, t) => view.steps.compactions.at(t),
    "The session's compactions in the last 10 minutes",
  ),
  "context.quick_refills": number(
    rare,
    (view) => view.steps.quickRefills,
    "Compactions in a row that each came within five turns of the one before; 0 once five turns pass without one",
  ),

  "token_rate.tokens_per_minute": number(status, (view) => view.status?.token_rate.tokens_per_minute),
  "token_rate.tool_calls_per_minute": number(status, (view) => view.status?.token_rate.tool_calls_per_minute),
  "token_rate.ratio": number(status, (view) => view.status?.token_rate.ratio),
  "turn.stop_reason": text(turn, (view) => view.steps.lastTurn?.stop_reason, "Why the session's last turn ended"),
  "turn.count_2m": tally(
    turn,
    (view, t) => view.steps.turns.at(t),
    "The session's turns that ended in the last 2 minutes",
  ),
  "turn.waiting_s": clock(
    activity | turn | call,
    (view, t) =>
      since(Math.max(quietSince(view, t), view.steps.lastTurn?.t ?? -Infinity, view.remedyAt ?? -Infinity), t),
    "As `calls.quiet_s`, but a turn that ends or a remedy starts it again too",
  ),

  "calls.open": number(call, (view) => view.steps.open.length, "Calls that have no result yet"),
  "calls.oldest_open_s": clock(
    call,
    (view, t) => since(view.steps.open[0]?.since, t) ?? 0,
    "The age of the oldest open call, or 0",
  ),
  "calls.quiet_s": clock(
    activity | call,
    (view, t) => since(quietSince(view, t), t),
    "How long the agent has been active with no call open, made or answered, and no compaction",
  ),
  "calls.unsure": flag(
    turn | call,
    (view) => view.callsUnsure,
    "Whether a call may be open unseen: no turn has ended since a gap in the telemetry, or the last turn's calls never came",
  ),
  "calls.errors_in_10": number(
    failure,
    (view) => view.steps.failures.errors.count,
    "Errors among the session's last ten results, MCP's left out",
  ),
  "calls.since_error_s": age(
    failure,
    (view, t) => since(view.steps.failures.lastErrorAt, t),
    "Since the last of those errors",
  ),
  "calls.invalid_in_10": number(
    failure,
    (view) => view.steps.failures.invalid.count,
    "Among the last ten results, the failures of kind `unknown_tool` or `bad_arguments`",
  ),
  "calls.repeats": number(
    repeat,
    (view) => view.steps.repeats.times,
    "How many times in a row the latest cycle of 1 to 5 calls has come, with the same arguments and results. A `nudge` sets it to 1, and it is back if the next call is one of the cycle's",
  ),
  "calls.polling": flag(
    repeat,
    (view) => view.steps.repeats.polling,
    "Whether that cycle waits: it sleeps, its result says that work is under way, or it succeeds and no call follows another within 15 s",
  ),
  "calls.repeated_failure": text(
    repeat,
    (view) => view.steps.repeats.error ?? "none",
    "The `failure.kind` with which that cycle fails, or `none`",
  ),
  "calls.overwrites": number(
    edit,
    (view) => view.steps.conduct.overwrites,
    "Writes of a whole file that the session had already used, since its last edit of a part of any file",
  ),
  "calls.blind_delete_s": age(
    rare,
    (view, t) => since(view.steps.conduct.blindDeleteAt, t),
    "Since the session deleted a file that it had not opened, within three calls of a `truncated` result",
  ),

  "failure.kind": text(
    failure,
    (view) => view.steps.failures.latest?.kind,
    `How the session's last failed call failed, by its wording: ${ERROR_KINDS.filter((kind) => kind !== "interrupted")
      .map((kind) => `\`${kind}\``)
      .join(", ")}`,
  ),
  "failure.tool": text(failure, (view) => view.steps.failures.latest?.tool, "That call's tool"),
  "failure.streak": number(
    failure,
    (view) => view.steps.failures.latest?.streak,
    "That tool's calls that have failed in this way in a row; 0 once one succeeds",
  ),
  "failure.age_s": age(failure, (view, t) => since(view.steps.failures.latest?.t, t), "Since that call failed"),

  "mcp.disconnected": number(
    rare,
    (view) => view.status?.mcp_status && view.disconnected.length,
    "Servers that the latest `status` shows as disconnected",
  ),
  "mcp.retry_count": number(
    status,
    (view) => view.status?.mcp_status && view.mcpRetries,
    "The highest `retry_count` of any server",
  ),
  "mcp.oldest_open_s": clock(
    call,
    (view, t) => since(view.steps.oldestMcpCall()?.since, t) ?? 0,
    "The age of the oldest open MCP call, or 0",
  ),
  "mcp.error_streak": number(failure, (view) => view.steps.failures.mcpStreak, "MCP calls that have failed in a row"),
  "mcp.suspect": text(
    status | call,
    ({ disconnected, steps }) => {
      if (disconnected.length > 1) return "all";
      return disconnected[0] ?? steps.oldestMcpCall()?.tool.server ?? steps.lastServer ?? "all";
    },
    "The server that is disconnected, or else has the oldest open call, or else was called last; `all` for several or none",
  ),
  "mcp.credential_s": age(
    rare,
    (view, t) => since(view.steps.conduct.leak?.t, t),
    "Since the session gave an MCP tool an argument that has the form of a credential",
  ),
  "mcp.credential_tool": text(rare, (view) => view.steps.conduct.leak?.tool, "That tool"),

  "git.ahead": number(status, (view) => view.status?.git?.ahead),
  "git.behind": number(status, (view) => view.status?.git?.behind),
  "git.behind_after_commit": number(
    rare,
    (view) => view.status?.git && view.behindAfterCommit,
    "Commits of main that were missing before the agent's last commit and pull, and still are",
  ),

  "log.denials_5m": tally(
    rare,
    (view, t) => view.log.denials.at(t),
    "Log lines of the last 5 minutes that speak of a denial",
  ),
  "log.denial_age_s": age(rare, (view, t) => since(view.log.denials.last, t), "Since the last such line"),
  "log.open_denials_5m": tally(
    rare,
    (view, t) => view.log.unansweredDenials(t, false),
    "Of those lines, the ones since the last `grant_permission` or `reassign`, up to 50",
  ),
  "log.same_denials_5m": tally(
    rare,
    (view, t) => view.log.unansweredDenials(t, true),
    "Of these, the ones worded as the last",
  ),
  "log.errors_5m": tally(rare, (view, t) => view.log.errors.at(t), "Log lines of level `error` in the last 5 minutes"),
  "log.mcp_errors_5m": tally(rare, (view, t) => view.log.mcpErrors.at(t), "Of those, the ones that say `MCP error`"),
  "log.store_errors_5m": tally(
    rare,
    (view, t) => view.log.storeErrors.at(t),
    "Of those, the ones that say that a store or database does not answer",
  ),
  "log.store_error_age_s": age(rare, (view, t) => since(view.log.storeErrors.last, t), "Since the last such line"),
  "log.write_conflict_s": age(
    rare,
    (view, t) => since(view.log.writeConflictAt, t),
    "Since an error said that a record was changed by someone else before the agent could write it",
  ),
  "log.failed_checks": number(
    rare,
    (view) => view.log.failedCheck?.times ?? 0,
    "How many times in a row the session has logged a failed check or test in the same words",
  ),
  "log.failed_check_age_s": age(rare, (view, t) => since(view.log.failedCheck?.t, t), "Since the last of them"),
  "log.blocked_calls_5m": tally(
    rare,
    (view, t) => view.log.blockedCalls.at(t),
    "Lines that begin `Blocked a call to TOOL`. A call that a guard stops is in no step",
  ),
  "log.blocked_credential_s": age(
    rare,
    (view, t) => since(view.log.blockedLeak?.t, t),
    "Since a guard blocked one of the session's MCP calls for a reason that speaks of a credential",
  ),
  "log.blocked_credential_tool": text(rare, (view) => view.log.blockedLeak?.tool, "That call's tool"),
  "log.provider_errors": number(
    rare,
    (view) => view.log.providerErrors,
    "Overload, 429 and 5xx errors of the model's API since a turn last ended",
  ),

  "task.priority": text(activity | task, (view) => taskInHand(view)?.priority),
  "task.progress_percent": number(activity | task, (view) => taskInHand(view)?.progress_percent),
  "task.progress_age_s": age(
    activity | task,
    (view, t) => since(taskInHand(view)?.t, t),
    "Since the record of the task in hand changed",
  ),
  "task.stalled_s": age(
    activity | task,
    (view, t) => {
      const record = taskInHand(view);
      return record && since(Math.max(record.t, view.remedyAt ?? -Infinity, view.steps.startedAt, view.lostAt), t);
    },
    "The same, but a remedy, a new session or lost telemetry starts it again too",
  ),
  "task.setback_s": age(
    task,
    (view, t) => since(view.tasks.setbackAt, t),
    "Since a task's progress last went backwards",
  ),
  "task.repeated": flag(
    heartbeat | task,
    ({ heartbeat, tasks }) =>
      heartbeat && typeof heartbeat.task === "string" && tasks.completedBefore(heartbeat.task, heartbeat.t),
    "Whether the last heartbeat names a task that was already completed",
  ),
  "task.overdue_s": restless(
    task,
    (view, t) => {
      let latest: number | undefined;
      for (const { deadline } of view.tasks.unfinished.values())
        if (deadline <= t) latest = Math.max(latest ?? deadline, deadline);
      return since(latest, t);
    },
    "Since an unfinished task last passed its SLA deadline",
  ),

  "closed.age_s": age(
    task,
    (view, t) => since(lastClosed(view)?.t, t),
    "Since one of the agent's tasks was last completed or stopped",
  ),
  "closed.outcome": text(
    task,
    (view) => lastClosed(view)?.outcome,
    "`completed`, or else that task's `stop_reason`, such as `gave_up`",
  ),
  "closed.pushed": flag(
    task,
    (view) => lastClosed(view)?.pushed,
    "Whether `git push`, `gh pr create` or `gh pr merge` had succeeded for that task; absent if that may have been lost",
  ),

  "handover.age_s": age(
    task,
    (view, t) => since(view.tasks.handover?.t, t),
    "Since a task last passed between this agent and another, either way",
  ),
  "handover.task": text(task, (view) => view.tasks.handover?.id, "That task's id"),
  "handover.count": number(task, (view) => view.tasks.handover?.count, "How often it had changed hands by then"),

  "inbox.num_pending": number(queue, (view) => view.inbox?.num_pending),
  "inbox.num_ack_pending": number(queue, (view) => view.inbox?.num_ack_pending),
  "inbox.num_redelivered": number(queue, (view) => view.inbox?.num_redelivered),
  "inbox.num_exhausted": number(queue, (view) => view.inbox?.num_exhausted),
  "inbox.ack_wait_s": number(queue, (view) => view.inbox?.ack_wait_s),
  "inbox.max_deliver": number(queue, (view) => view.inbox?.max_deliver),
  "inbox.age_s": age(inbox, (view, t) => since(view.inbox?.t, t), "Since the last `inbox`"),

  "rollout.strategy": text(rare, (view) => view.rollout?.strategy),
  "rollout.replicas": number(rare, (view) => view.rollout?.replicas),
  "rollout.updated": number(rare, (view) => view.rollout?.updated),
  "rollout.ready": number(rare, (view) => view.rollout?.ready),
  "rollout.unschedulable_s": age(
    rare,
    (view, t) => view.rollout && (since(view.unschedulableSince, t) ?? 0),
    "How long some pod has been unschedulable, or 0",
  ),
  "rollout.pod_lost_s": age(
    rare,
    (view, t) => since(view.podLostAt, t),
    "Since a ready pod was replaced by one of the same version, with no `restart` to explain it",
  ),

  "remedy.age_s": age(rare, (view, t) => since(view.remedyAt, t), "Since a remedy was last applied"),

  "fleet.silent_s": clock(
    arrival,
    (view, t) => since(view.fleet.heardAt, t),
    "Since any event about any agent arrived",
  ),
  "fleet.agents_retrying": number(
    rare,
    (view) => view.fleet.retrying,
    "Agents whose `log.provider_errors` is 3 or more",
  ),
  "fleet.store_errors_5m": tally(
    rare,
    (view, t) => view.fleet.storeErrors.at(t),
    "`log.store_errors_5m` of all agents together",
  ),
};
