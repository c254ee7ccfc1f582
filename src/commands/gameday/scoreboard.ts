// Compares the responders with `default` and `oracle`, in text tables that the page and the terminal share.
import { loadInputs } from "../../config/inputs.js";
import { SIMULATOR_VERSION } from "../../package.js";
import type { RecordHeader } from "../../protocol/record.js";
import type { IncidentResult, RunResult } from "../../protocol/result.js";
import { formatClock, formatRoundedDuration } from "../../text/format.js";
import { runOnce } from "../../run/run.js";
import { formatTotalLostTime, LOST_TIME_TITLE } from "../run/lost-time-text.js";

const SIDES = ["people", "default", "oracle"] as const;

/** What `scoreboard.json` holds. Each result has the same incidents in the same order. */
export interface Scoreboard {
  kind: "scoreboard";
  version: 1;
  simulator: string;
  scenario: string;
  seed: number;
  results: Record<(typeof SIDES)[number], RunResult>;
}

export interface TextTable {
  head: string[];
  rows: string[][];
}

export const SCOREBOARD_NOTE =
  "default and oracle ran on the embedded engine with the same fleet, seed, length and faults, the host's own " +
  "included. oracle is told the truth, so it marks the floor. Each side counts the faults that took hold in its own " +
  "run, from their onsets there. One seed is an example, not a measurement.";

export async function buildScoreboard(
  played: RecordHeader,
  people: RunResult,
  signal: AbortSignal,
): Promise<Scoreboard> {
  const { scenario, fleet, seed } = played;
  const runWith = (watchdog: string): Promise<RunResult> =>
    runOnce({ ...loadInputs({ scenario: "healthy", watchdog }), scenario, fleet }, seed, {
      endsAtDuration: true,
      signal,
    });
  const results = { people, default: await runWith("default"), oracle: await runWith("oracle") };
  return { kind: "scoreboard", version: 1, simulator: SIMULATOR_VERSION, scenario: scenario.name, seed, results };
}

export function buildTotalsTable({ results }: Scoreboard): TextTable {
  const row = (label: string, formatCell: (result: RunResult) => string): string[] => [
    label,
    ...SIDES.map((side) => formatCell(results[side])),
  ];
  const countWhere = (matches: (incident: IncidentResult) => boolean) => (result: RunResult) =>
    incidentsWithOnset(result).length === 0
      ? "-"
      : `${incidentsWithOnset(result).filter(matches).length} of ${incidentsWithOnset(result).length}`;
  return {
    head: ["Measure", ...sideLabels(results.people)],
    rows: [
      row(
        "Detected",
        countWhere(({ detect_s }) => detect_s !== null),
      ),
      row(
        "Diagnosed rightly",
        countWhere(({ diagnosed }) => diagnosed),
      ),
      row(
        "Recovered",
        countWhere(({ outcome }) => outcome === "recovered"),
      ),
      row("Mean time to detect", (result) => formatMeanTime(result, "detect_s")),
      row("Mean time to recover", (result) => formatMeanTime(result, "recover_s")),
      row("False alarms", ({ false_alarms }) => String(false_alarms)),
      row(LOST_TIME_TITLE, ({ lost_time }) => formatTotalLostTime(lost_time)),
    ],
  };
}

export function buildIncidentsTable({ results }: Scoreboard): TextTable {
  return {
    head: ["Incident", ...sideLabels(results.people)],
    rows: results.people.incidents.map(({ fault, agent, onset_s }, position) => [
      `${fault} on ${agent}${onset_s === null ? "" : `\nonset at ${formatClock(onset_s)}`}`,
      ...SIDES.map((side) => describeOutcome(results[side], position).join("\n")),
    ]),
  };
}

const incidentsWithOnset = ({ incidents }: RunResult): IncidentResult[] =>
  incidents.filter(({ onset_s }) => onset_s !== null);

/** Whether the exercise ended while the incident was open and within its horizon, so that its duration is unknown. */
export function isCutShort({ outcome, onset_s }: IncidentResult, { simulated_s, horizon_s }: RunResult): boolean {
  return outcome === "open" && simulated_s - (onset_s ?? 0) < horizon_s;
}

function sideLabels({ watchdog }: RunResult): string[] {
  return [watchdog === "none" ? "People" : `People and ${watchdog}`, "default", "oracle"];
}

function incidentDuration_s({ recover_s, onset_s }: IncidentResult, { simulated_s, horizon_s }: RunResult): number {
  return recover_s ?? Math.min(horizon_s, simulated_s - (onset_s ?? 0));
}

/** An incident that was never detected, or never recovered, counts with its whole duration. */
function formatMeanTime(result: RunResult, time: "detect_s" | "recover_s"): string {
  const incidents = incidentsWithOnset(result);
  if (incidents.length === 0) return "-";
  const total_s = incidents.reduce(
    (sum, incident) => sum + (incident[time] ?? incidentDuration_s(incident, result)),
    0,
  );
  const unfinished = incidents.some((incident) => incident[time] === null && isCutShort(incident, result));
  return `${unfinished ? "at least " : ""}${formatRoundedDuration(total_s / incidents.length)}`;
}

function describeOutcome(result: RunResult, position: number): string[] {
  const incident = result.incidents[position];
  if (incident === undefined || incident.outcome === "not-injected") return ["not injected before the end"];
  if (incident.outcome === "no-effect") return ["injected, with no effect before the end"];
  const { detect_s, recover_s, recovered_by, diagnosed, diagnoses } = incident;
  const open = isCutShort(incident, result)
    ? `still open after ${formatRoundedDuration(incidentDuration_s(incident, result))}\nwhen the exercise ended`
    : `not recovered within ${formatRoundedDuration(result.horizon_s)}`;
  return [
    recover_s === null
      ? open
      : `recovered in ${formatRoundedDuration(recover_s)}${recovered_by === "itself" ? ", by itself" : ""}`,
    detect_s === null ? "not detected" : `detected in ${formatRoundedDuration(detect_s)}`,
    ...(detect_s === null ? [] : [diagnosed ? "diagnosed rightly" : `said ${diagnoses.join(", then ")}`]),
  ];
}
