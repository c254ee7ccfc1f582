// The people against `default` and `oracle`, in words that the page and the terminal share.
import { loadInputs } from "../../config/inputs.js";
import { SIMULATOR_VERSION } from "../../package.js";
import type { RecordHeader } from "../../protocol/record.js";
import type { IncidentResult, RunResult } from "../../protocol/result.js";
import { formatClock, formatRoundedDuration } from "../../text/format.js";
import { runOnce } from "../../run/run.js";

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

export interface Table {
  head: string[];
  rows: string[][];
}

export const METHOD =
  "default and oracle ran on the embedded engine with the same fleet, seed, length and faults, the host's own " +
  "included. oracle is told the truth, so it marks the floor. Each side counts the faults that took hold in its own " +
  "run, from their onsets there. One seed is an example, not a measurement.";

export async function drawUpScoreboard(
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

export function totalsOf({ results }: Scoreboard): Table {
  const row = (label: string, figure: (result: RunResult) => string): string[] => [
    label,
    ...SIDES.map((side) => figure(results[side])),
  ];
  const share = (met: (incident: IncidentResult) => boolean) => (result: RunResult) =>
    felt(result).length === 0 ? "-" : `${felt(result).filter(met).length} of ${felt(result).length}`;
  return {
    head: ["Measure", ...namesOf(results.people)],
    rows: [
      row(
        "Detected",
        share(({ detect_s }) => detect_s !== null),
      ),
      row(
        "Diagnosed rightly",
        share(({ diagnosed }) => diagnosed),
      ),
      row(
        "Recovered",
        share(({ outcome }) => outcome === "recovered"),
      ),
      row("Mean time to detect", (result) => meanTime(result, "detect_s")),
      row("Mean time to recover", (result) => meanTime(result, "recover_s")),
      row("False alarms", ({ false_alarms }) => String(false_alarms)),
    ],
  };
}

export function incidentsOf({ results }: Scoreboard): Table {
  return {
    head: ["Incident", ...namesOf(results.people)],
    rows: results.people.incidents.map(({ fault, agent, onset_s }, position) => [
      `${fault} on ${agent}${onset_s === null ? "" : `\nonset at ${formatClock(onset_s)}`}`,
      ...SIDES.map((side) => fateOf(results[side], position).join("\n")),
    ]),
  };
}

/** The incidents that had an onset. */
const felt = ({ incidents }: RunResult): IncidentResult[] => incidents.filter(({ onset_s }) => onset_s !== null);

/** Whether the exercise ended on it before its horizon had passed, so that nobody knows how long it would have taken. */
export function isCutShort({ outcome, onset_s }: IncidentResult, { simulated_s, horizon_s }: RunResult): boolean {
  return outcome === "open" && simulated_s - (onset_s ?? 0) < horizon_s;
}

function namesOf({ watchdog }: RunResult): string[] {
  return [watchdog === "none" ? "People" : `People and ${watchdog}`, "default", "oracle"];
}

function length_s({ recover_s, onset_s }: IncidentResult, { simulated_s, horizon_s }: RunResult): number {
  return recover_s ?? Math.min(horizon_s, simulated_s - (onset_s ?? 0));
}

/** What never happened stays in the mean, as the incident's whole length. */
function meanTime(result: RunResult, time: "detect_s" | "recover_s"): string {
  const incidents = felt(result);
  if (incidents.length === 0) return "-";
  const total_s = incidents.reduce((sum, incident) => sum + (incident[time] ?? length_s(incident, result)), 0);
  const unfinished = incidents.some((incident) => incident[time] === null && isCutShort(incident, result));
  return `${unfinished ? "at least " : ""}${formatRoundedDuration(total_s / incidents.length)}`;
}

function fateOf(result: RunResult, position: number): string[] {
  const incident = result.incidents[position];
  if (incident === undefined || incident.outcome === "not-injected") return ["not injected before the end"];
  if (incident.outcome === "no-effect") return ["injected, with no effect before the end"];
  const { detect_s, recover_s, recovered_by, diagnosed, diagnoses } = incident;
  const open = isCutShort(incident, result)
    ? `still open after ${formatRoundedDuration(length_s(incident, result))}\nwhen the exercise ended`
    : `not recovered within ${formatRoundedDuration(result.horizon_s)}`;
  return [
    recover_s === null
      ? open
      : `recovered in ${formatRoundedDuration(recover_s)}${recovered_by === "itself" ? ", by itself" : ""}`,
    detect_s === null ? "not detected" : `detected in ${formatRoundedDuration(detect_s)}`,
    ...(detect_s === null ? [] : [diagnosed ? "diagnosed rightly" : `said ${diagnoses.join(", then ")}`]),
  ];
}
