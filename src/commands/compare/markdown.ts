import { codeBlock, document, collapsible, table, escapeMarkdown } from "../../text/markdown.js";
import { formatCount } from "../../text/format.js";
import type { CompareResult } from "./result.js";
import {
  explainVerdict,
  FINDING_COLUMNS,
  findingRow,
  findingsOf,
  describeSides,
  notableFindings,
  notesOn,
  seedsToInspect,
  type Finding,
} from "./gate/findings-text.js";
import { formatChange } from "../../study/format.js";
import { describePooled, POOLED_COLUMNS, POOLED_TITLE, pooledRows } from "./pooled-effects-text.js";

const CHANGES_SHOWN = 50;
const SEEDS_SHOWN = 3;

/** A summary for a pull request. */
export function compareMarkdown(result: CompareResult): string {
  const [baseline, candidate] = describeSides(result).map(escapeMarkdown);
  const notable = notableFindings(result);
  const seeds = seedsToInspect(result, SEEDS_SHOWN);
  const changes = result.changes.slice(0, CHANGES_SHOWN).map((change) => formatChange(change, 160));
  if (result.changes.length > changes.length) changes.push(`and ${result.changes.length - changes.length} more`);
  return document([
    `## fleet-chaos: ${result.verdict.toUpperCase()}, ${escapeMarkdown(explainVerdict(result))}`,
    escapeMarkdown(`${result.summary} ${describePooled(result.pooled)}`),
    ...result.warnings.map((warning) => `> **Warning:** ${escapeMarkdown(warning)}`),
    `Baseline: ${baseline}. Candidate: ${candidate}. ${formatCount(result.seeds, "seed")} from ${result.first_seed}.`,
    table(
      [POOLED_TITLE, ...POOLED_COLUMNS],
      pooledRows(result.pooled).map(({ cells }) => cells),
    ),
    ...(notable.length > 0 ? [findingsTable(notable)] : []),
    ...notesOn(findingsOf(result)).map(escapeMarkdown),
    ...collapsible("What differs between the two sides", codeBlock(changes)),
    ...collapsible(
      "Seeds where the two differ most",
      codeBlock(seeds.flatMap(({ description, commands }) => [`# ${description}`, ...commands])),
    ),
    ...collapsible("Every figure", findingsTable(findingsOf(result))),
  ]);
}

function findingsTable(findings: readonly Finding[]): string {
  return table(FINDING_COLUMNS, findings.map(findingRow));
}
