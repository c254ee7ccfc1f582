import { RECORD_FILE, RESULT_FILE } from "../../run/folder.js";
import { capital, clock, took, whole } from "../../words.js";
import type { Account, IncidentAccount } from "./account.js";
import { MOST_ROWS } from "./page.js";
import { phasesOf } from "./phases.js";
import { judgeRemedies } from "./remedies.js";
import { causeOf, impactOf, nameOf, ORACLE_HEAD, oracleRow, settingOf, verdictOf } from "./sentences.js";
import { breachesOf, STEP_HEAD, stepRow } from "./trajectory.js";

const WORD_JOINER = "&#8288;";

/** A run's postmortem in Markdown, to be read and edited as it is. */
export function postmortem(account: Account): string {
  const { story } = account;
  const { header, until } = story;
  const { name, description, horizon } = header.scenario;
  const { tone, word = capital(tone), sentence, points = [] } = verdictOf(account);
  const incidents = account.incidents.slice(0, MOST_ROWS);
  const each = (tell: (incident: IncidentAccount) => string[]): string[] =>
    incidents.flatMap((incident) => tell(incident).map((said) => `**${text(nameOf(incident))}:** ${text(said)}`));
  const split = (incident: IncidentAccount): string[] => {
    const phases = phasesOf(incident, horizon, until);
    const parts = phases.map(
      ({ name, length_s, remark }) => `${took(length_s)} ${name}${remark ? ` (${remark})` : ""}`,
    );
    return parts.length > 0 ? [`${parts.join(", ")}.`] : [];
  };
  const figures = impactOf(account).map(([label, value, detail]) => text(`${label}: ${value} (${detail})`));
  const events = story.timeline.map(({ t, agent = "", label, text: said }) => [clock(t), agent, label, said]);
  const compared = incidents.some(({ oracle }) => oracle !== undefined);
  const more = (count: number, file: string): string => (count > 0 ? `${whole(count)} more are in ${file}.` : "");
  const breaches = breachesOf(account.result).flatMap(({ sentence: how, steps }) => [
    text(how),
    steps.length > 0 ? table(STEP_HEAD, steps.map(stepRow)) : "",
  ]);
  const blocks = [
    `# Postmortem: ${text(name)}`,
    `**${word}.** ${text(sentence)}`,
    bullets(points.map((point) => `Unmet: ${text(point)}`)),
    `Scenario: ${text(`${description || `${name}.`} ${settingOf(header)}`)} All times are simulated.`,
    "## Cause",
    bullets(each((incident) => [causeOf(incident)])) || "The scenario has no fault.",
    more(account.incidents.length - incidents.length, RESULT_FILE),
    breaches.length > 0 ? "## Steps that broke an expectation" : "",
    ...breaches,
    "## Impact",
    bullets([...each(split), ...figures]) || "A run that was cut short is not scored.",
    "## What worked",
    bullets(each((incident) => judgeRemedies(incident, story).worked)) || "No cause was ended.",
    "## What was tried in vain",
    bullets(each((incident) => judgeRemedies(incident, story).inVain)) || "No remedy was spent on an incident in vain.",
    "## How far it was from oracle",
    compared
      ? table(
          ORACLE_HEAD,
          incidents.map((incident) => oracleRow(incident, horizon, until)),
        )
      : "",
    text(account.oracleNote),
    "## Timeline",
    table(["Time", "Agent", "Event", "Detail"], events),
    more(story.entriesLeftOut, RECORD_FILE),
  ];
  return `${blocks.filter((block) => block !== "").join("\n\n")}\n`;
}

const bullets = (items: readonly string[]): string => items.map((item) => `- ${item}`).join("\n");

function table(head: readonly string[], rows: readonly string[][]): string {
  const lines = [head, head.map(() => "---"), ...rows.map((cells) => cells.map(text))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/**
 * For the middle of a line. Nothing in it becomes markup, nor a link, mention, reference or emoji where a forge would
 * make one. What is harmless, such as the marks in `mcp_restart` and `12:30`, stays as it is for those who read the file.
 */
function text(words: string): string {
  return words
    .replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu, " ")
    .replace(/[\\`*[\]<>&|~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
    .replace(/[@#](?=\S)|:(?=\/|[\w+-]+:(?!\d))|(?<=www)\./gi, `$&${WORD_JOINER}`);
}
