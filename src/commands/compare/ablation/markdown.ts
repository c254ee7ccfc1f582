import { bullets, document, table, text } from "../../../text/markdown.js";
import { counted } from "../../../text/format.js";
import type { AblationResult } from "./result.js";
import { COLUMNS, describeScenarioEffect, formatCell, labelOf, notesOn, rankingsOf, type Ranking } from "./tables.js";

const SHOWN = [COLUMNS.recovery, COLUMNS.work, COLUMNS.tasks, COLUMNS.tokens, COLUMNS.healthyWork];

export function ablationMarkdown(result: AblationResult): string {
  const size = `${counted(result.scenarios.length, "scenario")}, ${counted(result.seeds, "seed")}`;
  return document([
    "## fleet-chaos: what each defence buys",
    text(result.summary),
    ...result.warnings.map((warning) => `> **Warning:** ${text(warning)}`),
    text(`Watchdog ${result.watchdog}. ${size} from ${result.first_seed}.`),
    ...rankingsOf(result).flatMap((ranking) => [`### ${text(ranking.title)}`, rankingTable(ranking)]),
    bullets(notesOn(result).map(text)),
  ]);
}

function rankingTable({ defences }: Ranking): string {
  const rows = defences.map((one, position) => [
    labelOf(one, position),
    one.standing,
    ...SHOWN.map((column) => formatCell(column, one)),
    one.matters_most ? describeScenarioEffect(one.matters_most) : "-",
  ]);
  return table(["defence", "standing", ...SHOWN.map(({ head }) => head), "matters most in"], rows);
}
