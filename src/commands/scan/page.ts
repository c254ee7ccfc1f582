import { RESULT_FILE } from "../../storage/results-folder.js";
import { formatAmount, formatDifference, formatEstimate, formatInterval } from "../../study/format.js";
import type { AlertStep, HistoryAlert } from "../../protocol/history.js";
import type { BaselineComparison, ScanResult } from "./result.js";
import { type Content, html } from "../../page/html.js";
import {
  card,
  collapsible,
  omittedNote,
  bulletList,
  eventLog,
  type LogLine,
  note,
  reportPage,
  section,
  table,
  tiles,
} from "../../page/components.js";
import { stepLine } from "../../page/step-line.js";
import { estimateCell } from "../shared/study/page.js";
import { formatCount, formatRoundedDuration, formatNumber } from "../../text/format.js";

const MAX_SHOWN = { alerts: 200, files: 100 };
const RATE_UNIT = "per run";

export function scanPage(result: ScanResult): string {
  const { alerts, watchdog, baseline, simulator, alerts_per_active_hour: rate } = result;
  const activeTime = formatRoundedDuration(result.active_s + result.subagent_active_s);
  const diagnoses = Object.entries(result.by_diagnosis).map(([diagnosis, { alerts: count, per_active_hour }]) => [
    diagnosis,
    formatNumber(count),
    estimateCell(per_active_hour, RATE_UNIT),
  ]);
  const sentence =
    rate.value === null
      ? "These files hold no time at work, so there was nothing to watch."
      : `${watchdog} would have raised ${formatEstimate(rate, RATE_UNIT)} alerts per active hour, over ${activeTime} of work. ` +
        "Transcripts hold no truth, so an alert may be a real failure or a false alarm.";
  return reportPage({
    kind: "scan",
    title: `${watchdog} on ${formatCount(result.files, "file")}`,
    subtitle: `Watchdog ${watchdog} over ${result.paths.length > 3 ? formatCount(result.paths.length, "path") : result.paths.join(", ")}. Times are UTC.`,
    simulator,
    verdict: {
      tone: "plain",
      word: alerts.length === 0 ? "No alerts" : formatCount(alerts.length, "alert"),
      sentence,
      points: baseline && [describeBaseline(baseline)],
    },
    body: [
      tiles([
        ["Alerts an hour", formatAmount(rate.value, RATE_UNIT), formatInterval(rate, RATE_UNIT)],
        [
          "Active time",
          formatRoundedDuration(result.active_s),
          `and ${formatRoundedDuration(result.subagent_active_s)} of subagents`,
        ],
        ["Turns", formatNumber(result.turns), formatCount(result.compactions, "compaction")],
        ["Tool calls", formatNumber(result.tool_calls), formatCount(result.tool_errors, "error")],
        ["Files", formatNumber(result.files), `${formatCount(result.skipped_lines, "line")} skipped`],
      ]),
      diagnoses.length > 0 &&
        section("By diagnosis", card(table(["Diagnosis", "Alerts", "Per active hour"], diagnoses))),
      baseline && renderAlerts(`Not raised by ${baseline.watchdog}`, baseline.added),
      baseline && renderAlerts(`Raised only by ${baseline.watchdog}`, baseline.removed),
      renderAlerts("Alerts", alerts, true),
      alerts.length > 0 &&
        note("Calls of one alert that share a number had the same tool and arguments. No argument or result is shown."),
      renderSkipped(result),
    ],
  });
}

function describeBaseline({ watchdog, alerts, added, removed, difference }: BaselineComparison): string {
  const change = formatEstimate(difference, RATE_UNIT, formatDifference);
  return `Against the ${formatCount(alerts, "alert")} of ${watchdog}: ${formatNumber(added.length)} added and ${formatNumber(removed.length)} removed, ${change} per active hour.`;
}

function renderAlerts(title: string, alerts: readonly HistoryAlert[], unfolded = false): Content {
  const items = alerts
    .slice(0, MAX_SHOWN.alerts)
    .map(({ file, at, diagnosis, reason, agent, held_s, steps }, position) =>
      collapsible(
        html`${diagnosis} <span class="note">${at.slice(0, 10)} ${timeOfDay(at)} · ${file}</span>`,
        [
          html`<p>${reason}</p>`,
          note(`Agent ${agent}. The alarm held for ${formatRoundedDuration(held_s)}.`),
          eventLog(steps.map(toLogLine)),
        ],
        position === 0 && unfolded,
      ),
    );
  return items.length > 0 && section(title, card(items, omittedNote(alerts.length - items.length, RESULT_FILE)));
}

const timeOfDay = (at: string): string => at.slice(11, 19);

function toLogLine(step: AlertStep): LogLine {
  const facts = [step.call !== undefined && `arguments #${step.call}`, step.denied && "denied"];
  return stepLine(timeOfDay(step.at), step, facts.filter(Boolean).join(" · "), `line ${step.line}`);
}

function renderSkipped({ skipped, other_files }: ScanResult): Content {
  const items = [
    ...skipped.map(
      ({ file, cause, lines, first_line }) =>
        `${file}: ${formatCount(lines, "line")} from line ${first_line} (${cause})`,
    ),
    ...other_files.map(({ file, kind }) => `${file}: ${kind}`),
  ];
  return (
    items.length > 0 &&
    section(
      "What was not read",
      card(bulletList(items.slice(0, MAX_SHOWN.files)), omittedNote(items.length - MAX_SHOWN.files, RESULT_FILE)),
    )
  );
}
