// A scan's alerts as rates, and beside those of a baseline.
import { inferCountDifference, inferRate } from "../../score/statistics/counts.js";
import { type Estimate, toEstimate } from "../../score/statistics/estimate.js";
import type { BaselineComparison, ScanAlert } from "./result.js";
import { talliesOf, type Watched } from "./watcher.js";

/** Two watchdogs' alerts are the same one if they agree in diagnosis, and come within this of each other. */
const SAME_ALERT_S = 120;

const startOf = (alert: ScanAlert): number => Date.parse(alert.at) / 1000;
const reachOf = (alert: ScanAlert): number => startOf(alert) + alert.held_s + SAME_ALERT_S;

/** Alerts come in bursts, so the interval takes an agent's whole history as its unit. */
export function rateOf(watched: readonly Watched[], diagnosis?: string): Estimate {
  return toEstimate(inferRate(talliesOf(watched, diagnosis)));
}

export function inOrder(alerts: ScanAlert[]): ScanAlert[] {
  return alerts.sort((a, b) => startOf(a) - startOf(b));
}

/** `before` is what the baseline made of the agents, and `after` what the watchdog did, in the same order. */
export function compareWithBaseline(baseline: string, before: Watched[], after: Watched[]): BaselineComparison {
  const onlyIn = (one: Watched[], other: Watched[]): ScanAlert[] =>
    inOrder(one.flatMap(({ alerts }, agent) => unmatched(alerts, other[agent]?.alerts ?? [])));
  return {
    watchdog: baseline,
    alerts: before.reduce((sum, { alerts }) => sum + alerts.length, 0),
    alerts_per_active_hour: rateOf(before),
    difference: toEstimate(inferCountDifference(talliesOf(before), talliesOf(after), inferRate)),
    added: onlyIn(after, before),
    removed: onlyIn(before, after),
  };
}

/** Those of one agent's alerts that have no counterpart of their own among `others`. Both are in order of time. */
function unmatched(alerts: ScanAlert[], others: ScanAlert[]): ScanAlert[] {
  // By diagnosis: the others that are still free, the earliest last.
  const free = new Map<string, ScanAlert[]>(others.map(({ diagnosis }) => [diagnosis, []]));
  for (const other of others.toReversed()) free.get(other.diagnosis)?.push(other);
  return alerts.filter((alert) => {
    const candidates = free.get(alert.diagnosis) ?? [];
    candidates.length = candidates.findLastIndex((other) => reachOf(other) >= startOf(alert)) + 1;
    const earliest = candidates.at(-1);
    const matched = earliest !== undefined && startOf(earliest) <= reachOf(alert);
    if (matched) candidates.pop();
    return !matched;
  });
}
