import { isDeepStrictEqual } from "node:util";
import type { StepEvent } from "../../protocol/telemetry.js";
import type { ErrorKind } from "./error-kinds.js";

const LONGEST_CYCLE = 5;
/** Calls that succeed at no quicker pace than this are waiting for something. */
const POLLING_PACE_S = 15;
const WAITING_TOOL = /output$|wait|sleep|monitor|poll/i;
const WAITING_COMMAND = /\b(sleep|wait|watch)\b/i;
const NOT_YET = /\b(in[ _-]progress|pending|queued|still running)\b/i;
/** A test run that fails says `running` too, so these count only in a result that is no error. */
const UNDER_WAY = /\b(running|building|waiting)\b/i;

interface Answered {
  call: StepEvent;
  result: StepEvent;
  error: ErrorKind | undefined;
  /** Copied here, since they are compared five times for every call. */
  tool: string | undefined;
  summary: string | undefined;
}

/** Finds a cycle of calls that goes round with the same arguments and the same results. */
export class Repeats {
  /** How many times in a row the latest cycle has come. 1 for calls that repeat nothing. */
  times = 0;
  /** The latest calls, the newest first. */
  private readonly latest: Answered[] = [];
  /** For each length of cycle, how many calls in a row were the same as the one that far back. */
  private readonly matches = new Array<number>(LONGEST_CYCLE).fill(0);
  /** And whether any of those came at a quicker pace than polling has. */
  private readonly hurried = new Array<boolean>(LONGEST_CYCLE).fill(false);
  private cycleLength = 1;
  /** A cycle that was broken into. Its count goes on for as long as only its own calls come. */
  private interrupted: { cycle: Answered[]; times: number; polling: boolean } | undefined;

  /** Returns whether `times` or the cycle may have changed. */
  add(call: StepEvent, result: StepEvent, error: ErrorKind | undefined): boolean {
    const { latest, matches, hurried, times: before } = this;
    const previous = latest[0];
    const newest: Answered = { call, result, error, tool: call.tool_name, summary: result.tool_result_summary };
    let moved: Answered | undefined = newest;
    this.times = 1;
    // One pass both moves each call a place back and tries each length of cycle.
    for (let back = 0; back < LONGEST_CYCLE && moved !== undefined; back++) {
      const earlier: Answered | undefined = latest[back];
      latest[back] = moved;
      moved = earlier;
      const matched = earlier !== undefined && same(earlier, newest) ? (matches[back] as number) + 1 : 0;
      matches[back] = matched;
      if (matched === 0) continue;
      hurried[back] = (matched > 1 && hurried[back]) || result.t - (previous as Answered).result.t < POLLING_PACE_S;
      const times = 1 + Math.floor(matched / (back + 1));
      if (times > this.times) [this.times, this.cycleLength] = [times, back + 1];
    }
    if (this.interrupted?.cycle.some((one) => same(one, newest)) === false) this.interrupted = undefined;
    if (this.interrupted !== undefined) this.times = Math.max(this.times, this.interrupted.times);
    return before !== 1 || this.times !== 1;
  }

  clear(): void {
    this.times = 0;
    this.latest.length = 0;
    this.interrupted = undefined;
    this.matches.fill(0);
  }

  /** A nudge has broken into the cycle, which may go on from any of its calls. */
  interrupt(): void {
    if (this.times < 2) return;
    this.interrupted = { cycle: this.cycle, times: this.times, polling: this.polling };
    this.times = 1;
  }

  /** Whether the cycle waits for something, such as a build. */
  get polling(): boolean {
    if (this.times < 2) return false;
    if (this.interrupted !== undefined) return this.interrupted.polling;
    const { cycle } = this;
    if (cycle.some(speaksOfWaiting)) return true;
    return !this.hurried[this.cycleLength - 1] && cycle.every(({ result }) => result.is_error !== true);
  }

  /** How the latest of the cycle's calls that fail does so. */
  get error(): ErrorKind | undefined {
    return this.times < 2 ? undefined : this.cycle.find(({ error }) => error !== undefined)?.error;
  }

  private get cycle(): Answered[] {
    return this.interrupted?.cycle ?? this.latest.slice(0, this.cycleLength);
  }
}

function same(one: Answered, other: Answered): boolean {
  return one.tool === other.tool && one.summary === other.summary && sameArguments(one.call, other.call);
}

/** Most calls differ in a plain argument, which spares the deep comparison. */
function sameArguments({ tool_args: before }: StepEvent, { tool_args }: StepEvent): boolean {
  if (before === undefined || tool_args === undefined) return false;
  for (const key in tool_args) if (typeof tool_args[key] !== "object" && tool_args[key] !== before[key]) return false;
  return isDeepStrictEqual(before, tool_args);
}

function speaksOfWaiting({ call, result }: Answered): boolean {
  const [command, summary = ""] = [call.tool_args?.command, result.tool_result_summary];
  if (typeof command === "string" && WAITING_COMMAND.test(command)) return true;
  if (WAITING_TOOL.test(call.tool_name ?? "")) return result.is_error !== true;
  // A file may hold any word.
  if (call.tool_args?.file_path !== undefined) return false;
  return NOT_YET.test(summary) || (result.is_error !== true && UNDER_WAY.test(summary));
}
