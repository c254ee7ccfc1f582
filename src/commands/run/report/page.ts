import { RECORD_FILE, RESULT_FILE } from "../../../storage/results-folder.js";
import { type Content, html } from "../../../page/html.js";
import {
  card,
  collapsible,
  omittedNote,
  eventLog,
  note,
  reportPage,
  section,
  table,
  tiles,
} from "../../../page/components.js";
import { stepLine } from "../../../page/step-line.js";
import { formatClock } from "../../../text/format.js";
import type { ReportData } from "./report-data.js";
import { incidentCard, outcomeBadge } from "./incident-card.js";
import { lanes, PATTERNS } from "./lanes.js";
import {
  detectionOf,
  diagnosisOf,
  FURTHER_REMEDIES,
  impactOf,
  nameOf,
  ORACLE_HEAD,
  oracleRow,
  recoveryOf,
} from "./sentences.js";
import { settingOf } from "./setup.js";
import type { RecordedRun } from "./recorded-run.js";
import { breachesOf, detailOf } from "./trajectory.js";
import { verdictOf } from "./verdict.js";

export const MOST_ROWS = 500;
const UNFOLDED = { incidents: 2, entries: 40 };

export function runPage(report: ReportData): string {
  const { run, result } = report;
  const { scenario, simulator } = run.header;
  return reportPage({
    kind: "run",
    title: scenario.name,
    subtitle: `${scenario.description} ${settingOf(run.header)}`,
    simulator,
    verdict: verdictOf(report),
    body: [
      PATTERNS,
      result && tiles(impactOf(report)),
      breaches(report),
      section("The fleet", card(lanes(run))),
      incidents(report),
      oracle(report),
      section(
        "Timeline",
        card(timeline(run)),
        note("All times are simulated, and count from the start of the run."),
        (result?.false_alarms ?? 0) > 1 && note(FURTHER_REMEDIES),
      ),
    ],
  });
}

function breaches({ result }: ReportData): Content {
  const cards = breachesOf(result).map(({ sentence, steps }) =>
    card(
      html`<p>${sentence}</p>`,
      steps.length > 0 &&
        eventLog(steps.map((step) => stepLine(formatClock(step.t), step, detailOf(step), step.agent))),
    ),
  );
  return cards.length > 0 && section("Steps that broke an expectation", cards);
}

function incidents({ incidents: all, run, result }: ReportData): Content {
  const inFull = all.filter(({ evidence }) => evidence !== undefined);
  const rows = all.slice(0, MOST_ROWS).flatMap((incident): Content[][] => {
    const { result: scored, onsetAt } = incident;
    if (scored === undefined) return [];
    const none = incident.recoveryAt === undefined ? "-" : "after the horizon";
    const recovery = scored.recover_s === null ? none : `${recoveryOf(scored)}, by ${scored.recovered_by}`;
    const onset = onsetAt === undefined ? "-" : formatClock(onsetAt);
    return [
      [nameOf(incident), outcomeBadge(scored.outcome), onset, detectionOf(scored), diagnosisOf(scored), recovery],
    ];
  });
  const head = ["Incident", "Outcome", "Onset", "Detection", "Diagnosis", "Recovery"];
  const overview = result !== undefined && (all.length > 1 || all.length > inFull.length);
  if (!overview && inFull.length === 0) return false;
  return section(
    all.length === 1 ? "The incident" : "Incidents",
    overview && card(table(head, rows), omittedNote(all.length - rows.length, RESULT_FILE)),
    all.some(({ injection, evidence }) => injection && !evidence) &&
      note(`The ${inFull.length} longest follow in full.`),
    inFull.map((incident) => incidentCard(incident, run, inFull.length <= UNFOLDED.incidents)),
  );
}

function oracle({ incidents: all, run, oracleNote }: ReportData): Content {
  if (all.length === 0) return false;
  const rows = all.slice(0, MOST_ROWS).map((incident) => oracleRow(incident, run.header.scenario.horizon, run.until));
  const compared = all.some((incident) => incident.oracle !== undefined);
  return section("How far it was from oracle", card(compared && table(ORACLE_HEAD, rows), note(oracleNote)));
}

function timeline({ timeline: entries, entriesLeftOut }: RecordedRun): Content {
  if (entries.length === 0) return note("Nothing had happened yet.");
  const lines = entries.map(({ t, agent, text, ...rest }) => ({
    ...rest,
    when: formatClock(t),
    text: html`${agent && html`<b>${agent}</b> ·`} ${text}`,
  }));
  const later = lines.slice(UNFOLDED.entries);
  return [
    eventLog(lines.slice(0, UNFOLDED.entries)),
    later.length > 0 && collapsible(`${later.length} more`, eventLog(later)),
    omittedNote(entriesLeftOut, RECORD_FILE),
  ];
}
