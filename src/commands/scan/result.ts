// What `scan` prints with --json, and keeps in result.json.
import type { RESULT_VERSION } from "../../protocol/result.js";
import type { StepEvent } from "../../protocol/telemetry.js";
import type { Estimate } from "../../score/statistics/estimate.js";
import type { ReadSummary } from "../../telemetry/sources/read-summary.js";

/** A step before an alert. It holds no argument and no result text, since transcripts are private. */
export interface AlertStep extends Pick<
  StepEvent,
  "event_type" | "tool_name" | "is_error" | "latency_ms" | "output_tokens" | "messages_tokens" | "stop_reason"
> {
  /** ISO 8601. */
  at: string;
  /** Its line in the alert's file, from 1. */
  line: number;
  /** On a call: calls of this alert that have the same number had the same tool and arguments. From 1. */
  call?: number;
  /** On a result: the call was refused by a policy. */
  denied?: true;
}

export interface ScanAlert {
  file: string;
  /** ISO 8601: the first alarm. */
  at: string;
  diagnosis: string;
  reason: string;
  /** `main`, `subagent`, or the name that a step log gives. */
  agent: string;
  /** From the first alarm to the last. */
  held_s: number;
  /** The agent's last steps up to the first alarm, oldest first. */
  steps: AlertStep[];
}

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
  added: ScanAlert[];
  removed: ScanAlert[];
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
  alerts: ScanAlert[];
  baseline?: BaselineComparison;
}
