// Decides which segments of one agent name are one run. An agent cannot do two things at once, so others are not.
import { findCopies, momentsOf } from "./merge.js";
import type { Segment } from "./segment.js";

/** Lines may be out of order by this much, also from one file to the next. */
const MAX_DISORDER_S = 120;
/** Fewer lines than this on one side of an overlap may be stragglers. */
const MIN_LINES_OF_ANOTHER_RUN = 16;
/** In one file, an overlap of this length from the very start is another run, however few lines it has. */
const MIN_RESTART_S = 600;
const MAX_OPEN_RUNS = 8;

export interface Run {
  /** Oldest first. */
  segments: Segment[];
  /** The segment that reaches furthest. */
  latest: Segment;
  /** The segments that later ones may still overlap. */
  open: Segment[];
}

export function groupIntoRuns(segments: Segment[]): Run[] {
  const runs: Run[] = [];
  for (const segment of segments.sort((a, b) => a.from - b.from || a.to - b.to)) {
    const run = runs.slice(-MAX_OPEN_RUNS).findLast((candidate) => continues(candidate, segment));
    if (run === undefined) {
      runs.push({ segments: [segment], latest: segment, open: [segment] });
      continue;
    }
    run.segments.push(segment);
    run.open = [...run.open.filter(({ to }) => to > segment.from), segment];
    if (segment.to >= run.latest.to) run.latest = segment;
  }
  return runs;
}

function continues({ segments, latest, open }: Run, next: Segment): boolean {
  const sameFile = latest.file === next.file;
  if (next.record !== undefined && (!sameFile || next.record !== latest.record)) return false;
  if (!sameFile) {
    const gap_s = next.from - latest.to;
    // `t` counts from the start of a run.
    if ((next.fromT ?? Infinity) < (latest.toT ?? 0) + Math.min(0, gap_s) - 2) return false;
    // Files named run-1 and run-2 are one log only if the second picks up where the first left off.
    const picksUp = next.from > latest.from && (gap_s <= MAX_DISORDER_S || next.startsWithResult);
    if (!(latest.file.hasRotatedName && next.file.hasRotatedName) && !picksUp) return false;
  }
  const startsAlike = next.from - (segments[0] as Segment).from < MAX_DISORDER_S / 2;
  return !open.some((other) => conflict(other, next, startsAlike));
}

/** Whether the two tell different stories about the same time. */
function conflict(earlier: Segment, later: Segment, startsAlike: boolean): boolean {
  const [from, to] = [later.from, Math.min(earlier.to, later.to)];
  const halfOfShorter_s = Math.min(earlier.to - earlier.from, later.to - later.from) / 2;
  if (to - from < Math.min(MAX_DISORDER_S, halfOfShorter_s)) return false;
  const restarts = startsAlike && to - from > MIN_RESTART_S;
  const overlapsMostly = to - from >= halfOfShorter_s && (earlier.file !== later.file || restarts);
  const ownLines = [0, 0];
  for (const moment of momentsOf([earlier, later], from, to)) {
    const copies = findCopies(moment).length;
    for (const index of [0, 1]) {
      const lines = moment.filter((line) => line.index === index).length;
      ownLines[index] = (ownLines[index] ?? 0) + Math.max(0, lines - copies);
    }
    if (Math.min(...ownLines) >= (overlapsMostly ? 2 : MIN_LINES_OF_ANOTHER_RUN)) return true;
  }
  return false;
}
