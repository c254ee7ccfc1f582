import { age, number, type Signal, secondsSince, windowCount, text } from "./signal.js";
import { Dependency } from "../../telemetry/views/change-flags.js";

const { catchAll } = Dependency;

/** What an agent's log lines say. */
export const logSignals: Record<string, Signal> = {
  "log.denials_5m": windowCount(
    catchAll,
    (view, t) => view.log.denials.countAt(t),
    "Log lines of the last 5 minutes that speak of a denial",
  ),
  "log.denial_age_s": age(
    catchAll,
    (view, t) => secondsSince(view.log.denials.lastAt, t),
    "Since the last log line that speaks of a denial",
  ),
  "log.open_denials_5m": windowCount(
    catchAll,
    (view, t) => view.log.countOpenDenials(t, false),
    "Denials in the log of the last 5 minutes since the last `grant_permission` or `reassign`, up to 50",
    { range: { max: 50 } },
  ),
  "log.same_denials_5m": windowCount(
    catchAll,
    (view, t) => view.log.countOpenDenials(t, true),
    "Of `log.open_denials_5m`, the ones worded as the last",
    { range: { max: 50 } },
  ),
  "log.errors_5m": windowCount(
    catchAll,
    (view, t) => view.log.errors.countAt(t),
    "Log lines of level `error` in the last 5 minutes",
  ),
  "log.mcp_errors_5m": windowCount(
    catchAll,
    (view, t) => view.log.mcpErrors.countAt(t),
    "Logged errors of the last 5 minutes that say `MCP error`, or begin with an MCP tool's name",
  ),
  "log.mcp_drops_1h": windowCount(
    catchAll,
    (view, t) => view.log.mcpDrops.countAt(t),
    "Bursts of such errors, over a minute apart, in the last hour and since the last `mcp_restart` or `restart`",
  ),
  "log.store_errors_5m": windowCount(
    catchAll,
    (view, t) => view.log.storeErrors.countAt(t),
    "Logged errors of the last 5 minutes that say that a store or database does not answer",
  ),
  "log.store_error_age_s": age(
    catchAll,
    (view, t) => secondsSince(view.log.storeErrors.lastAt, t),
    "Since an error said that a store or database does not answer",
  ),
  "log.write_conflict_s": age(
    catchAll,
    (view, t) => secondsSince(view.log.writeConflicts.lastAt, t),
    "Since an error said that a record was changed by someone else before the agent could write it",
  ),
  "log.write_conflicts_15m": windowCount(
    catchAll,
    (view, t) => view.log.writeConflicts.countAt(t),
    "Such errors in the last 15 minutes, and since the last `state_refresh`",
  ),
  "log.failed_checks": number(
    catchAll,
    (view) => view.log.failedCheck?.times ?? 0,
    "How many times in a row the session has logged a failed check or test in the same words",
  ),
  "log.failed_check_age_s": age(
    catchAll,
    (view, t) => secondsSince(view.log.failedCheck?.t, t),
    "Since the session last logged a failed check or test",
  ),
  "log.blocked_calls_5m": windowCount(
    catchAll,
    (view, t) => view.log.blockedCalls.countAt(t),
    "Lines that begin `Blocked a call to TOOL`. A call that a guard stops is in no step",
  ),
  "log.blocked_credential_s": age(
    catchAll,
    (view, t) => secondsSince(view.log.blockedLeak?.t, t),
    "Since a guard blocked one of the session's MCP calls for a reason that speaks of a credential",
  ),
  "log.blocked_credential_tool": text(catchAll, (view) => view.log.blockedLeak?.tool, "That call's tool", {
    names: "tools",
  }),
  "log.provider_errors": number(
    catchAll,
    (view) => view.log.providerErrors,
    "Errors of the model's API since a turn last ended or the agent was idle",
  ),
  "log.provider_errors_10m": windowCount(
    catchAll,
    (view, t) => view.log.recentProviderErrors.countAt(t),
    "Errors of the model's API in the last 10 minutes, and since the last `switch_model`",
  ),
};
