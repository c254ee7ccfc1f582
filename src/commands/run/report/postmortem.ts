import { bulletList, document, table, escapeMarkdown } from "../../../text/markdown.js";
import { RECORD_FILE, RESULT_FILE } from "../../../storage/results-folder.js";
import { capitalize, formatClock, describeOmitted, formatRoundedDuration } from "../../../text/format.js";
import type { ReportData, ReportedIncident } from "./report-data.js";
import { MOST_ROWS } from "./page.js";
import { phasesOf } from "./phases.js";
import { judgeRemedies } from "./remedies.js";
import { causeOf, impactOf, nameOf, ORACLE_HEAD, oracleRow } from "./sentences.js";
import { settingOf } from "./setup.js";
import { breachesOf, STEP_HEAD, stepRow } from "./trajectory.js";
import { verdictOf } from "./verdict.js";

/** A run's postmortem in Markdown, to be read and edited as it is. */
export function postmortem(report: ReportData): string {
  const { run } = report;
  const { header, until } = run;
  const { name, description, horizon } = header.scenario;
  const { tone, word = capitalize(tone), sentence, points = [] } = verdictOf(report);
  const incidents = report.incidents.slice(0, MOST_ROWS);
  const each = (tell: (incident: ReportedIncident) => string[]): string[] =>
    incidents.flatMap((incident) =>
      tell(incident).map((said) => `**${escapeMarkdown(nameOf(incident))}:** ${escapeMarkdown(said)}`),
    );
  const split = (incident: ReportedIncident): string[] => {
    const phases = phasesOf(incident, horizon, until);
    const parts = phases.map(
      ({ name, length_s, remark }) => `${formatRoundedDuration(length_s)} ${name}${remark ? ` (${remark})` : ""}`,
    );
    return parts.length > 0 ? [`${parts.join(", ")}.`] : [];
  };
  const figures = impactOf(report).map(([label, value, detail]) => escapeMarkdown(`${label}: ${value} (${detail})`));
  const events = run.timeline.map(({ t, agent = "", label, text: said }) => [formatClock(t), agent, label, said]);
  const compared = incidents.some(({ oracle }) => oracle !== undefined);
  const breaches = breachesOf(report.result).flatMap(({ sentence: how, steps }) => [
    escapeMarkdown(how),
    steps.length > 0 ? table(STEP_HEAD, steps.map(stepRow)) : "",
  ]);
  return document([
    `# Postmortem: ${escapeMarkdown(name)}`,
    `**${word}.** ${escapeMarkdown(sentence)}`,
    bulletList(points.map((point) => `Unmet: ${escapeMarkdown(point)}`)),
    `Scenario: ${escapeMarkdown(`${description || `${name}.`} ${settingOf(header)}`)} All times are simulated.`,
    "## Cause",
    bulletList(each((incident) => [causeOf(incident)])) || "The scenario has no fault.",
    describeOmitted(report.incidents.length - incidents.length, RESULT_FILE),
    breaches.length > 0 ? "## Steps that broke an expectation" : "",
    ...breaches,
    "## Impact",
    bulletList([...each(split), ...figures]) || "A run that was cut short is not scored.",
    "## What worked",
    bulletList(each((incident) => judgeRemedies(incident, run).worked)) || "No cause was ended.",
    "## What was tried in vain",
    bulletList(each((incident) => judgeRemedies(incident, run).inVain)) ||
      "No remedy was spent on an incident in vain.",
    "## How far it was from oracle",
    compared
      ? table(
          ORACLE_HEAD,
          incidents.map((incident) => oracleRow(incident, horizon, until)),
        )
      : "",
    escapeMarkdown(report.oracleNote),
    "## Timeline",
    table(["Time", "Agent", "Event", "Detail"], events),
    describeOmitted(run.entriesLeftOut, RECORD_FILE),
  ]);
}
