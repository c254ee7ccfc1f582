import { isDeepStrictEqual } from "node:util";
import type { StepEvent } from "../../protocol/telemetry.js";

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
  private readonly matchingSince = new Array<number>(LONGEST_CYCLE).fill(0);
  private length = 1;

  add(call: StepEvent, result: StepEvent): void {
    const { latest, matches } = this;
    const previous = latest[0];
    let moved: Answered | undefined = { call, result, tool: call.tool_name, summary: result.tool_result_summary };
    const newest = moved;
    this.times = 1;
    for (let back = 0; back < LONGEST_CYCLE && moved !== undefined; back++) {
      const earlier: Answered | undefined = latest[back];
      latest[back] = moved;
      moved = earlier;
      const same = earlier?.tool === newest.tool && earlier?.summary === newest.summary && sameArguments(earlier, call);
      const matched = (matches[back] = same ? (matches[back] as number) + 1 : 0);
      if (matched === 0) continue;
      if (matched === 1) this.matchingSince[back] = previous?.result.t ?? 0;
      const times = 1 + Math.floor(matched / (back + 1));
      if (times > this.times) [this.times, this.length] = [times, back + 1];
    }
  }

  clear(): void {
    if (this.times === 0) return;
    this.times = this.latest.length = 0;
    this.matches.fill(0);
  }

  /** Whether the cycle waits for something, such as a build. */
  get polling(): boolean {
    if (this.times < 2) return false;
    const cycle = this.latest.slice(0, this.length);
    if (cycle.some(speaksOfWaiting)) return true;
    const took_s = (cycle[0] as Answered).result.t - (this.matchingSince[this.length - 1] as number);
    const slow = took_s >= POLLING_PACE_S * (this.matches[this.length - 1] as number);
    return slow && cycle.every(({ result }) => result.is_error !== true);
  }
}

/** Most calls differ in a plain argument, which spares the deep comparison. */
function sameArguments(earlier: Answered | undefined, { tool_args }: StepEvent): boolean {
  const before = earlier?.call.tool_args;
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
