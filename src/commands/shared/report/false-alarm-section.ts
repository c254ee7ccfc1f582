import { card, note, section, table } from "../../../page/components.js";
import type { Content } from "../../../page/html.js";
import { countsByName } from "../../../score/counts-by-name.js";
import { formatNumber } from "../../../text/format.js";

/** A row for each source, and a column for each heading. Nothing when there was no false alarm. */
export function falseAlarmSection(
  columns: [heading: string, counts: Record<string, number> | undefined][],
  remark?: string,
): Content {
  const counts = columns.map(([, bySource = {}]) => new Map(Object.entries(bySource)));
  const rows = Object.keys(countsByName(counts.flatMap((column) => [...column]))).map((source) => [
    source,
    ...counts.map((column) => formatNumber(column.get(source) ?? 0)),
  ]);
  const head = ["Rule, tripwire or detector", ...columns.map(([heading]) => heading)];
  return rows.length > 0 && section("False alarms by source", card(table(head, rows), remark && note(remark)));
}
