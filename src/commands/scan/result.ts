// What `scan` prints with --json, and keeps in result.json.
import type { RESULT_VERSION } from "../../protocol/result.js";
import type { HistoryAlert } from "../../protocol/history.js";
import type { Estimate } from "../../score/statistics/estimate.js";
import type { ReadSummary } from "../../telemetry/sources/read-summary.js";

export interface AlertRate {
  alerts: number;
  per_active_hour: Estimate;
}

/** How the watchdog's alerts differ from the baseline's on the same history. */
export interface BaselineComparison {
  watchdog: string;
  alerts: number;
  alerts_per_active_hour: Estimate;
  /** The watchdog's rate minus the baseline's. */
  difference: Estimate;
  added: HistoryAlert[];
  removed: HistoryAlert[];
}

export interface ScanResult extends ReadSummary {
  kind: "scan";
  version: typeof RESULT_VERSION;
  simulator: string;
  /** As the user typed them. */
  paths: string[];
  watchdog: string;
  /** Per hour of `active_s` and `subagent_active_s` together, since each agent is watched. */
  alerts_per_active_hour: Estimate;
  by_diagnosis: Record<string, AlertRate>;
  alerts: HistoryAlert[];
  baseline?: BaselineComparison;
}
