// What the page and the postmortem both say about a run's incidents and figures.
import { faultOf } from "../../../faults/index.js";
import type { IncidentResult, Outcome } from "../../../protocol/result.js";
import { hadOnset } from "../../../study/run-tallies.js";
import { formatClock, formatCount, formatRoundedDuration, formatNumber } from "../../../text/format.js";
import type { Tile } from "../../../page/components.js";
import type { RunReportData, ReportedIncident } from "./report-data.js";

const DOLLARS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export const OUTCOME_LABELS: Record<Outcome, string> = {
  recovered: "recovered",
  open: "open",
  "no-effect": "no effect",
  recorded: "recorded",
  "not-injected": "not injected",
};

export const FALSE_ALARM_COUNT_NOTE =
  "Each further remedy under a false alarm counts as one more, so their total can be higher than the lines marked here.";

export const formatIncidentName = ({ fault, agent }: ReportedIncident): string => `${fault} on ${agent}`;

export function describeCause({ fault, definition, options, injection, onsetAt, result }: ReportedIncident): string {
  if (injection === undefined)
    return result
      ? "The run ended before it was due, or before its opportunity came."
      : "It had not been injected yet.";
  const { summary, modes = {} } = faultOf({ fault, definition }) ?? {};
  const mode = modes[String(options.mode)] ?? Object.values(modes)[0];
  const when = onsetAt === injection.t ? "once" : formatClock(onsetAt ?? 0);
  const onset = onsetAt === undefined ? "no onset followed" : `took hold at ${when}`;
  const history = `It was injected at ${formatClock(injection.t)} (${injection.detail}), and ${onset}.`;
  // Describe the mode's typical effect only if there was an onset. Otherwise that effect never happened.
  const typicalEffect =
    onsetAt !== undefined && mode && `Typically, ${mode.summary.replace(/^./, (first) => first.toLowerCase())}`;
  const stripBackticks = (text: string | false | undefined): string[] =>
    text ? [definition ? text : text.replaceAll("`", "")] : [];
  return [...stripBackticks(summary), history, ...stripBackticks(typicalEffect)].join(" ");
}

export function formatDetection(result: IncidentResult): string {
  if (!hadOnset(result)) return "-";
  return result.detect_s === null ? "missed" : formatRoundedDuration(result.detect_s);
}

export function formatRecovery({ recover_s, outcome }: IncidentResult): string {
  return recover_s === null ? OUTCOME_LABELS[outcome] : formatRoundedDuration(recover_s);
}

export function formatDiagnosis({ diagnosed, diagnoses }: IncidentResult): string {
  return diagnosed ? "right" : diagnoses.length === 0 ? "-" : `said ${diagnoses.join(", ")}`;
}

export const ORACLE_HEAD = [
  "Incident",
  "Detection",
  "Oracle's detection",
  "Recovery",
  "Oracle's recovery",
  "Recovery gap",
];

export function formatOracleRow(incident: ReportedIncident, horizon_s: number, until: number): string[] {
  const { result, oracle, onsetAt = 0 } = incident;
  if (result === undefined) return [];
  const recover_s = result.outcome === "open" ? Math.min(horizon_s, until - onsetAt) : result.recover_s;
  let difference = "-";
  if (recover_s !== null && typeof oracle?.recover_s === "number") {
    const gap_s = Math.round(recover_s) - Math.round(oracle.recover_s);
    if (result.outcome !== "open")
      difference =
        gap_s === 0 ? "none" : `${formatRoundedDuration(Math.abs(gap_s))} ${gap_s > 0 ? "slower" : "faster"}`;
    else if (gap_s > 0) difference = `over ${formatRoundedDuration(gap_s)} slower`;
  }
  return [
    formatIncidentName(incident),
    formatDetection(result),
    oracle ? formatDetection(oracle) : "-",
    formatRecovery(result),
    oracle ? formatRecovery(oracle) : "not in the scenario",
    difference,
  ];
}

/** The result's figures. None when the run was cut short. */
export function buildImpactTiles({ result }: RunReportData): Tile[] {
  if (result === undefined) return [];
  const { tasks, manual_takeovers: paged } = result;
  const taskProblems = [`${tasks.late} late`, `${tasks.lost} lost`, `${tasks.duplicated} run again`];
  const withOnset = result.incidents.filter(hadOnset);
  const slowest = (time: "detect_s" | "recover_s"): IncidentResult =>
    withOnset.reduce((worst, incident) =>
      (incident[time] ?? Infinity) > (worst[time] ?? Infinity) ? incident : worst,
    );
  const among = withOnset.length > 1 ? `the slowest of ${withOnset.length}` : "from the onset";
  const detail = (time: "detect_s" | "recover_s"): string => {
    const missing = withOnset.filter((incident) => incident[time] === null).length;
    return missing === 0 ? among : `${missing} of ${formatCount(withOnset.length, "incident")}`;
  };
  const times = (): Tile[] => [
    ["Time to detect", formatDetection(slowest("detect_s")), detail("detect_s")],
    ["Time to recover", formatRecovery(slowest("recover_s")), detail("recover_s")],
  ];
  return [
    ...(withOnset.length > 0 ? times() : []),
    [
      "False alarms",
      formatNumber(result.false_alarms),
      paged === 0 ? "nobody paged" : formatCount(paged, "manual takeover"),
    ],
    ["Useful work", `${Math.round(result.useful_work * 100)}%`, "of all agent time"],
    ["Wasted tokens", formatNumber(result.wasted_tokens), `${DOLLARS.format(result.cost_usd)} spent in all`],
    [
      "Tasks done",
      formatNumber(tasks.done),
      taskProblems.filter((problem) => !problem.startsWith("0")).join(", ") || "none late or lost",
    ],
  ];
}
