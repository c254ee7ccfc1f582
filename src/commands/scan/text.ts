import { formatCount, formatDuration, formatNumber } from "../../text/format.js";
import { formatDifference, formatEstimate } from "../../study/format.js";
import type { AlertStep, HistoryAlert } from "../../protocol/history.js";
import type { BaselineComparison, ScanResult } from "./result.js";
import { paragraphs } from "../../terminal/paragraphs.js";
import { colors, sanitize, table } from "../../terminal/terminal.js";
import { describeReading } from "../shared/history/text.js";

const MAX_STEPS_SHOWN = 6;
/** Later alerts are listed without their steps. */
const MAX_ALERTS_WITH_STEPS = 20;
const RATE_UNIT = "per run";

export function describeScan(result: ScanResult): string {
  const { alerts, baseline, watchdog } = result;
  const listing = baseline
    ? [...describeAlerts(baseline.added, "Added: "), ...describeAlerts(baseline.removed, "Removed: ")]
    : describeAlerts(alerts, "");
  const rows = [
    [sanitize(watchdog), `${alerts.length}`, formatEstimate(result.alerts_per_active_hour, RATE_UNIT)],
    ...Object.entries(result.by_diagnosis).map(([diagnosis, rate]) => [
      `  ${sanitize(diagnosis)}`,
      `${rate.alerts}`,
      formatEstimate(rate.per_active_hour, RATE_UNIT),
    ]),
    ...(baseline
      ? [
          [
            `${sanitize(baseline.watchdog)} (baseline)`,
            `${baseline.alerts}`,
            formatEstimate(baseline.alerts_per_active_hour, RATE_UNIT),
          ],
        ]
      : []),
  ];
  return paragraphs(
    ...listing,
    describeReading(result),
    [table(["Watchdog", "alerts", "per active hour (95% interval)"], rows)],
    baseline ? [describeChange(baseline)] : [],
  );
}

function describeChange({ added, removed, difference }: BaselineComparison): string {
  const rate = formatEstimate(difference, RATE_UNIT, formatDifference);
  return `The change adds ${formatCount(added.length, "alert")} and removes ${removed.length}: ${rate} per active hour.`;
}

function describeAlerts(alerts: readonly HistoryAlert[], label: string): string[][] {
  let previousLast: AlertStep | undefined;
  return alerts.map(({ file, at, diagnosis, reason, agent, held_s, steps }, position) => {
    const last = steps.at(-1);
    // An alert that fires again while its agent is stalled has the same steps, which are printed only once.
    const repeats = last !== undefined && last.at === previousLast?.at && last.line === previousLast.line;
    previousLast = last;
    const held = held_s > 0 ? `, held ${formatDuration(held_s)}` : "";
    const rows = position < MAX_ALERTS_WITH_STEPS && !repeats ? steps.slice(-MAX_STEPS_SHOWN) : [];
    return [
      `${label}${colors.bold(sanitize(diagnosis))} at ${at.slice(0, 19).replace("T", " ")} UTC, agent ${sanitize(agent)}${held}`,
      `  ${sanitize(file)}${last ? `:${last.line}` : ""}`,
      ...(reason === "" ? [] : [`  ${sanitize(reason)}`]),
      ...rows.map((step) => colors.dim(`    ${step.at.slice(11, 19)}  ${sanitize(describeStep(step))}`)),
    ];
  });
}

function describeStep({
  event_type,
  tool_name = "a tool",
  latency_ms,
  output_tokens,
  messages_tokens,
  ...step
}: AlertStep): string {
  const duration =
    latency_ms !== undefined && formatDuration(latency_ms < 1000 ? latency_ms / 1000 : Math.round(latency_ms / 1000));
  const context = messages_tokens !== undefined && `context ${formatNumber(messages_tokens)}`;
  const parts = {
    turn: [
      "turn",
      duration,
      output_tokens !== undefined && formatCount(output_tokens, "token"),
      context,
      step.stop_reason !== "tool_use" && step.stop_reason,
    ],
    tool_call: [`call ${tool_name} #${step.call}`],
    tool_result: [`${tool_name} ${step.denied ? "denied" : step.is_error ? "failed" : "answered"}`, duration],
    compaction: ["compaction", duration, context],
  };
  return parts[event_type].filter(Boolean).join(", ");
}
