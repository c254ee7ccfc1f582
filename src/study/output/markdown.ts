import type { CompareResult } from "../comparison.js";
import {
  explainVerdict,
  FINDING_HEAD,
  findingRow,
  findingsOf,
  nameSides,
  notableFindings,
  notesOn,
  seedsToLookAt,
  type Finding,
} from "../gate/findings.js";
import { counted, formatChange } from "./format.js";

const CHANGES_SHOWN = 50;
const SEEDS_SHOWN = 3;
const WORD_JOINER = "&#8288;";

/** A summary for a pull request. */
export function toMarkdown(result: CompareResult): string {
  const [baseline, candidate] = nameSides(result).map(text);
  const notable = notableFindings(result);
  const seeds = seedsToLookAt(result, SEEDS_SHOWN);
  const changes = result.changes.slice(0, CHANGES_SHOWN).map((change) => formatChange(change, 160));
  if (result.changes.length > changes.length) changes.push(`and ${result.changes.length - changes.length} more`);
  return `${[
    `## fleet-chaos: ${result.verdict.toUpperCase()}, ${text(explainVerdict(result))}`,
    text(result.summary),
    ...result.warnings.map((warning) => `> **Warning:** ${text(warning)}`),
    `Baseline: ${baseline}. Candidate: ${candidate}. ${counted(result.seeds, "seed")} from ${result.first_seed}.`,
    ...(notable.length > 0 ? [table(notable)] : []),
    ...notesOn(findingsOf(result)).map(text),
    ...folded("What differs between the two sides", code(changes)),
    ...folded(
      "Seeds where the two differ most",
      code(seeds.flatMap(({ description, commands }) => [`# ${description}`, ...commands])),
    ),
    ...folded("Every figure", table(findingsOf(result))),
  ].join("\n\n")}\n`;
}

function table(findings: readonly Finding[]): string {
  const rows = [FINDING_HEAD, FINDING_HEAD.map(() => "---"), ...findings.map((found) => findingRow(found).map(text))];
  return rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function folded(title: string, body: string): string[] {
  return body === "" ? [] : [`<details><summary>${title}</summary>`, body, "</details>"];
}

/** Indented, so that there is no fence for a line to close. */
function code(lines: readonly string[]): string {
  return lines.map((line) => `    ${oneLine(line)}`).join("\n");
}

/** Nothing in it becomes markup, nor a link, mention, issue reference or emoji where a forge would make one. */
function text(words: string): string {
  return oneLine(words).replace(/[\\`*_[\]<>&|~$!]|[@#:](?=\S)|(?<=www)\./gi, (mark) =>
    "@#:.".includes(mark) ? `${mark}${WORD_JOINER}` : `&#${mark.charCodeAt(0)};`,
  );
}

function oneLine(words: string): string {
  return words.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ");
}
