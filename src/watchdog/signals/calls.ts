import { STOP_REASONS } from "../../protocol/trajectory.js";
import { ERROR_KINDS } from "../../telemetry/views/error-kinds.js";
import { age, timer, flag, number, type Signal, secondsSince, windowCount, text } from "./signal.js";
import { Dependency } from "../../telemetry/views/change-flags.js";
import type { AgentView } from "../../telemetry/views/agent-view.js";

const { catchAll, activity, status, task, turn, call, failure, repeat, overwrite, stop } = Dependency;

/** A call that was interrupted does not count as a failure. */
const FAILURE_KINDS = ERROR_KINDS.filter((kind) => kind !== "interrupted");

/** The time since which the agent has been active without any call being open, made or answered. */
const quietSince = ({ heartbeat, steps, activeSince }: AgentView, t: number): number =>
  heartbeat?.status !== "active" || steps.openCalls.length > 0 ? t : Math.max(steps.lastActionAt, activeSince);

/** What an agent's turns and calls do, and how calls fail. */
export const callSignals: Record<string, Signal> = {
  "token_rate.tokens_per_minute": number(status, (view) => view.status.latest?.token_rate.tokens_per_minute),
  "token_rate.tool_calls_per_minute": number(status, (view) => view.status.latest?.token_rate.tool_calls_per_minute),
  "token_rate.ratio": number(status, (view) => view.status.latest?.token_rate.ratio),
  "token_rate.unbroken_s": age(
    status,
    (view, t) => secondsSince(view.status.silentAt, t),
    "Since a `status` last showed no tokens",
  ),
  "turn.stop_reason": text(turn, (view) => view.steps.lastTurn?.stop_reason, "Why the session's last turn ended", {
    usualValues: STOP_REASONS,
  }),
  "turn.age_s": age(turn, (view, t) => secondsSince(view.steps.lastTurn?.t, t), "Since the session's last turn ended"),
  "turn.stops_in_row": number(
    stop | task,
    (view) => view.steps.stopsInRow,
    "Turns in a row in which the model ended the same piece of work with no call, as when a hook refuses every stop",
  ),
  "turn.failed_requests": number(
    catchAll,
    (view) => view.log.failedRequests,
    "Requests to the model in a row that the client gave up on, however long the agent slept between them",
  ),
  "turn.count_2m": windowCount(
    turn,
    (view, t) => view.steps.turns.countAt(t),
    "The session's turns that ended in the last 2 minutes",
  ),
  "turn.long_30m": windowCount(
    catchAll,
    (view, t) => view.steps.longTurns.countAt(t),
    "The session's turns of 10,000 output tokens or more that ended with no call in the last 30 minutes",
  ),
  "turn.waiting_s": timer(
    activity | turn | call,
    (view, t) =>
      secondsSince(Math.max(quietSince(view, t), view.steps.lastTurn?.t ?? -Infinity, view.remedyAt ?? -Infinity), t),
    "As `calls.quiet_s`, but a turn that ends or a remedy starts it again too",
  ),

  "calls.open": number(call, (view) => view.steps.openCalls.length, "Calls that have no result yet"),
  "calls.oldest_open_s": timer(
    call,
    (view, t) => secondsSince(view.steps.openCalls[0]?.since, t) ?? 0,
    "The age of the oldest open call, or 0",
  ),
  "calls.oldest_tool": text(call, (view) => view.steps.openCalls[0]?.tool.name, "The tool of the oldest open call", {
    names: "tools",
  }),
  "calls.expected_s": number(
    call,
    ({ steps, tools }) => steps.openCalls[0] && tools.expectedTime_s(steps.openCalls[0].tool, steps.openCalls[0].step),
    "How long the oldest open call may well take: what its tool has needed to succeed, its own `timeout`, or 20 minutes for a subagent",
  ),
  "calls.quiet_s": timer(
    activity | call,
    (view, t) => secondsSince(quietSince(view, t), t),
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
    "Errors among the session's last ten results, MCP's left out. Parallel calls of one tool count once",
    { range: { max: 10 } },
  ),
  "calls.since_error_s": age(
    failure,
    (view, t) => secondsSince(view.steps.failures.lastErrorAt, t),
    "Since the session's last error, MCP's left out",
  ),
  "calls.invalid_in_10": number(
    failure,
    (view) => view.steps.failures.invalid.count,
    "Among the last ten results, the failures of kind `unknown_tool` or `bad_arguments`",
    { range: { max: 10 } },
  ),
  "calls.repeats": number(
    repeat,
    (view) => view.steps.repeats.times,
    "How many times in a row the latest cycle of 1 to 5 calls has come, with the same arguments and results. A `nudge` sets it to 1, and it is back if the next call is one of the cycle's",
  ),
  "calls.polling": flag(
    repeat,
    (view) => view.steps.repeats.polling,
    "Whether the latest cycle of calls waits: it sleeps, its result says that work is under way, or it succeeds and no call follows another within 15 s",
  ),
  "calls.waiting": flag(
    repeat,
    (view) => view.steps.repeats.waiting,
    "As `calls.polling`, but a slow pace counts only if a call itself takes 10 s, and not if the model is slow",
  ),
  "calls.repeated_failure": text(
    repeat,
    (view) => view.steps.repeats.error ?? "none",
    "The `failure.kind` with which that cycle fails, or `none`",
    { values: ["none", ...FAILURE_KINDS] },
  ),
  "calls.overwrites": number(
    overwrite,
    (view) => view.steps.riskyCalls.overwrites,
    "Writes of a whole file that the session had already used, since its last edit of a part of any file",
  ),
  "calls.blind_delete_s": age(
    catchAll,
    (view, t) => secondsSince(view.steps.riskyCalls.blindDeleteAt, t),
    "Since the session deleted a file that it had not opened, within three calls of a `truncated` result",
  ),

  "failure.kind": text(
    failure,
    (view) => view.steps.failures.latest?.kind,
    `How the session's last failed call failed, by its wording: ${FAILURE_KINDS.map((kind) => `\`${kind}\``).join(", ")}`,
    { values: FAILURE_KINDS },
  ),
  "failure.tool": text(failure, (view) => view.steps.failures.latest?.tool, "That call's tool", { names: "tools" }),
  "failure.streak": number(
    failure,
    (view) => view.steps.failures.latest?.streak,
    "Calls of `failure.tool` that have failed in the same way in a row; 0 once one succeeds",
  ),
  "failure.age_s": age(
    failure,
    (view, t) => secondsSince(view.steps.failures.latest?.t, t),
    "Since the last call of `failure.tool` that failed",
  ),

  "failing.attempts": number(
    failure,
    (view) => view.tools.failing?.attempts ?? 0,
    "For the tool or MCP server that has failed longest: the turns in a row in which it failed, in any words and at any pace. For commands and file tools, the prompts or tasks in a row in which no call succeeded",
  ),
  "failing.tool": text(
    failure,
    (view) => view.tools.failing?.tool.name,
    "The tool that failed last in `failing.attempts`",
    { names: "tools" },
  ),
  "failing.server": text(
    failure,
    (view) => view.tools.failing?.tool.server,
    "The MCP server of `failing.tool`, if it has one",
    { names: "servers" },
  ),
  "failing.kind": text(
    failure,
    (view) => view.tools.failing?.kind,
    "The `failure.kind` of the first of `failing.attempts` that had a known one",
    { values: FAILURE_KINDS },
  ),
};
