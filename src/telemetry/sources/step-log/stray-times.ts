import { formatRoundedDuration } from "../../../text/format.js";
import type { Warn } from "../warnings.js";
import type { LogLine } from "./line.js";

/** A smaller jump cannot pass for a stall, and sorting mends it. */
const MIN_JUMP_S = 120;
/** How many lines on each side are looked at. */
const NEIGHBOURS = 12;
const MAX_WRONG_IN_A_ROW = 3;
const MAX_STEP_BACK_S = 10;

/**
 * Corrects a time that is far from those of the lines on both sides, before sorting carries the line away. Unlike a
 * transcript, a step log may run forwards, backwards or in blocks, so no direction is assumed.
 */
export class StrayTimeFilter {
  /** The times of the latest lines that were passed on. */
  private readonly before: number[] = [];
  /** A line whose time jumps, and those after it. */
  private readonly held: LogLine[] = [];

  constructor(
    private readonly onLine: (line: LogLine) => void,
    private readonly warn: Warn,
  ) {}

  add(line: LogLine): void {
    if (this.held.length === 0 && isNear(line.at, this.before.at(-1) ?? line.at)) this.pass(line);
    else if (this.held.push(line) > NEIGHBOURS) this.release();
  }

  end(): void {
    while (this.held.length > 0) this.release();
  }

  private release(): void {
    const lines = this.held.splice(0);
    const { at } = lines[0] as LogLine;
    const count = lines.findIndex((line) => !isNear(line.at, at));
    const [previous, next] = [this.before.at(-1) as number, lines[count]?.at ?? NaN];
    const [earlier, later] = [Math.min(previous, next), Math.max(previous, next)];
    const jumpsAndReturns = Math.max(at - later, earlier - at) > later - earlier;
    // If another line nearby has such a time too, this one is only out of order.
    const others = [...this.before, ...lines.slice(count).map((line) => line.at)];
    const isAlone = count > 0 && count <= MAX_WRONG_IN_A_ROW && !others.some((other) => isNear(other, at));
    // Where one block ends and another begins, time does not go on its usual way.
    const direction = Math.sign(others.reduce((sum, time, n) => sum + Math.sign(time - (others[n - 1] ?? time)), 0));
    if (isAlone && jumpsAndReturns && (previous - next) * direction <= MAX_STEP_BACK_S) {
      for (const line of lines.slice(0, count)) this.correct(line, earlier, later);
    }
    this.pass(lines.shift() as LogLine);
    for (const line of lines) this.add(line);
  }

  private correct(line: LogLine, earlier: number, later: number): void {
    const { event } = line;
    const step = event.type === "step" ? event : undefined;
    // A turn ends when its calls begin. Anything else follows the line before it.
    const makesCalls = step?.event_type === "turn" && step.stop_reason !== "end_turn" && step.is_error !== true;
    const at = makesCalls ? later : Math.min(later, earlier + (step?.latency_ms ?? 0) / 1000);
    const detail = `${formatRoundedDuration(Math.abs(line.at - at))} ${line.at > at ? "ahead" : "behind"}`;
    this.warn(line.line, "has a time far from those of the lines around it, so it was given theirs", detail);
    if (event.ts === undefined) event.t = (event.t ?? 0) + at - line.at;
    else event.ts = at;
    line.at = at;
  }

  private pass(line: LogLine): void {
    if (this.before.push(line.at) > NEIGHBOURS) this.before.shift();
    this.onLine(line);
  }
}

const isNear = (one: number, other: number): boolean => Math.abs(one - other) <= MIN_JUMP_S;
