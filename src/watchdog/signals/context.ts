import { number, type Signal, windowCount } from "./signal.js";
import { Dependency } from "../../telemetry/views/change-flags.js";

const { catchAll, status, growth } = Dependency;

/** How full an agent's context is, and how fast it fills. */
export const contextSignals: Record<string, Signal> = {
  "context_stats.context_window_max_tokens": number(
    status,
    (view) => view.status.latest?.context_stats.context_window_max_tokens,
  ),
  "context_stats.context_current_tokens": number(
    status,
    (view) => view.status.latest?.context_stats.context_current_tokens,
  ),
  "context_stats.context_usage_percent": number(
    status,
    (view) => view.status.latest?.context_stats.context_usage_percent,
  ),
  "context_stats.compaction_count": number(status, (view) => view.status.latest?.context_stats.compaction_count),
  "context_stats.tokens_since_last_compaction": number(
    status,
    (view) => view.status.latest?.context_stats.tokens_since_last_compaction,
  ),
  "context.steady_growth": number(
    growth,
    (view) => view.steps.growth.steady,
    "The growth in tokens that seven of the session's last eight turns reached, leaving out turns that only read, make three calls or more, write much or follow a new prompt",
    { range: { min: -Infinity } },
  ),
  "context.after_compaction_percent": number(
    catchAll,
    ({ steps, status: { latest } }) => {
      if (steps.tokensAfterCompaction === undefined || latest === undefined) return undefined;
      return Math.round((100 * steps.tokensAfterCompaction) / latest.context_stats.context_window_max_tokens);
    },
    "How full the session's last compaction left the window",
  ),
  "context.compactions_10m": windowCount(
    catchAll,
    (view, t) => view.steps.compactions.countAt(t),
    "The session's compactions in the last 10 minutes",
  ),
  "context.quick_refills": number(
    catchAll,
    (view) => view.steps.quickRefills,
    "Compactions in a row that each came within five turns of the one before; 0 once five turns pass without one",
  ),
};
