// Merges segments into one order of time, reading each page only when its time has come.
import type { LoggedEvent, LogLine } from "./line.js";
import type { Segment } from "./segment.js";

/** Only a log whose clock stands still has this many lines to sort at once. They then stay in the order of the file. */
const MAX_LINES_TO_SORT = 50_000;

export interface MergedLine extends LogLine {
  segment: Segment;
  /** The segment's place among those that are merged. */
  index: number;
  /** Lines of a segment share this for as long as its time does not turn back at all. */
  block: number;
  /** Its place in its file, counted from the end if the file is newest first. */
  order: number;
}

export const byTime = (a: LogLine, b: LogLine): number => a.at - b.at || (a.event.t ?? 0) - (b.event.t ?? 0);
const byTimeAndPlace = (a: MergedLine, b: MergedLine): number =>
  byTime(a, b) || a.index - b.index || a.block - b.block || a.order - b.order;

/** Yields the lines of each moment from `from` to `to` together. The segments must be given oldest first. */
export function* momentsOf(segments: readonly Segment[], from = -Infinity, to = Infinity): Generator<MergedLine[]> {
  const pages = segments
    .flatMap((segment, index) => segment.pages.map((page) => ({ ...page, segment, index })))
    .filter((page) => page.to >= from && page.from <= to)
    .sort((a, b) => a.from - b.from);
  let lines: MergedLine[] = [];
  for (const [position, { segment, index, page }] of pages.entries()) {
    const reversed = segment.file.netRises < 0;
    for (const [at, line, rises, falls, event] of segment.read(page)) {
      const block = (reversed ? rises : falls) * (segment.runsBackwards ? -1 : 1);
      if (at >= from && at <= to)
        lines.push({ at, line, event, segment, index, block, order: reversed ? -line : line });
    }
    lines.sort(byTimeAndPlace);
    const completeBefore = lines.length > MAX_LINES_TO_SORT ? Infinity : (pages[position + 1]?.from ?? Infinity);
    let start = 0;
    for (let first; (first = lines[start]) !== undefined && first.at < completeBefore;) {
      let end = start + 1;
      while (end < lines.length && byTime(first, lines[end] as MergedLine) === 0) end++;
      yield lines.slice(start, (start = end));
    }
    lines = lines.slice(start);
  }
}

/** The lines of a moment that repeat those of another file, or of an earlier block, as where rotated files overlap. */
export function findCopies(moment: readonly MergedLine[]): MergedLine[] {
  const isApart = (a: MergedLine, b: MergedLine): boolean => a.index !== b.index || a.block !== b.block;
  if (!isApart(moment[0] as MergedLine, moment.at(-1) as MergedLine)) return [];
  const originals = new Map<string, MergedLine>();
  return moment.filter((line) => {
    const text = JSON.stringify(line.event);
    const original = originals.get(text);
    if (original === undefined) originals.set(text, line);
    return original !== undefined && isApart(original, line);
  });
}

const kindOf = (event: LoggedEvent): string => (event.type === "step" ? event.event_type : event.type);
const callIdOf = (event: LoggedEvent): string | undefined => (event.type === "step" ? event.call_id : undefined);

/** Sorting by time cannot mend lines of one moment. But a turn comes before its calls, and a call before its result. */
export function inCausalOrder<Line extends LogLine>(moment: Line[]): Line[] {
  if (moment.length === 1) return moment;
  const kinds = moment.map(({ event }) => kindOf(event));
  const turn = kinds.indexOf("turn");
  if (turn !== kinds.lastIndexOf("turn") || (turn === 0 && !kinds.includes("tool_result"))) return moment;
  const positionsOf = (kind: string): Map<string | undefined, number> =>
    new Map(moment.flatMap(({ event }, position) => (kinds[position] === kind ? [[callIdOf(event), position]] : [])));
  const [calls, results] = [positionsOf("tool_call"), positionsOf("tool_result")];
  if (calls.has(undefined)) return moment;
  const places = moment.map(({ event }, position) => {
    if (kinds[position] !== "tool_call" && kinds[position] !== "tool_result") return position;
    const [call, result = Infinity] = [calls.get(callIdOf(event)), results.get(callIdOf(event))];
    if (call === undefined) return turn >= 0 ? Math.min(position, turn - 0.5) : position;
    const callPlace = call < turn && result > turn ? turn + 0.25 : call;
    return kinds[position] === "tool_call" ? callPlace : Math.max(position, callPlace + 0.25);
  });
  return [...moment.keys()].sort((a, b) => (places[a] ?? 0) - (places[b] ?? 0)).map((at) => moment[at] as Line);
}
