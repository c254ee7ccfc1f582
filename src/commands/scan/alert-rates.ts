// Computes a scan's alert rates, and compares its alerts with a baseline's.
import { inferCountDifference, inferRate } from "../../score/statistics/counts.js";
import { type Estimate, toEstimate } from "../../score/statistics/estimate.js";
import type { HistoryAlert } from "../../protocol/history.js";
import type { BaselineComparison } from "./result.js";
import { talliesOf, type AgentAlerts } from "../../run/history/watchdog-runner.js";

/** Two watchdogs' alerts match if they have the same diagnosis and come within this time of each other. */
const MATCH_WINDOW_S = 120;

const startOf = (alert: HistoryAlert): number => Date.parse(alert.at) / 1000;
const matchableUntil = (alert: HistoryAlert): number => startOf(alert) + alert.held_s + MATCH_WINDOW_S;

/** Alerts come in bursts, so the confidence interval treats an agent's whole history as one sample. */
export function alertRateOf(agentAlerts: readonly AgentAlerts[], diagnosis?: string): Estimate {
  return toEstimate(inferRate(talliesOf(agentAlerts, diagnosis)));
}

export function sortByTime(alerts: HistoryAlert[]): HistoryAlert[] {
  return alerts.sort((a, b) => startOf(a) - startOf(b));
}

/** `before` holds the baseline's alerts and `after` the watchdog's, for the same agents in the same order. */
export function compareWithBaseline(baseline: string, before: AgentAlerts[], after: AgentAlerts[]): BaselineComparison {
  const onlyIn = (one: AgentAlerts[], other: AgentAlerts[]): HistoryAlert[] =>
    sortByTime(one.flatMap(({ alerts }, agent) => findUnmatched(alerts, other[agent]?.alerts ?? [])));
  return {
    watchdog: baseline,
    alerts: before.reduce((sum, { alerts }) => sum + alerts.length, 0),
    alerts_per_active_hour: alertRateOf(before),
    difference: toEstimate(inferCountDifference(talliesOf(before), talliesOf(after), inferRate)),
    added: onlyIn(after, before),
    removed: onlyIn(before, after),
  };
}

/** One agent's alerts that have no match in `others`, each of which can match only once. Both are sorted by time. */
function findUnmatched(alerts: HistoryAlert[], others: HistoryAlert[]): HistoryAlert[] {
  // By diagnosis, with the earliest alert last.
  const unclaimed = new Map<string, HistoryAlert[]>(others.map(({ diagnosis }) => [diagnosis, []]));
  for (const other of others.toReversed()) unclaimed.get(other.diagnosis)?.push(other);
  return alerts.filter((alert) => {
    const candidates = unclaimed.get(alert.diagnosis) ?? [];
    candidates.length = candidates.findLastIndex((other) => matchableUntil(other) >= startOf(alert)) + 1;
    const earliest = candidates.at(-1);
    const matched = earliest !== undefined && startOf(earliest) <= matchableUntil(alert);
    if (matched) candidates.pop();
    return !matched;
  });
}
