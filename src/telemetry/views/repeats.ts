import { isDeepStrictEqual } from "node:util";
import type { StepEvent } from "../../protocol/telemetry.js";
import type { ErrorKind } from "./error-kinds.js";

const MAX_CYCLE_LENGTH = 5;
/** Repeated calls that succeed and are at least this far apart count as polling. */
const MIN_POLLING_INTERVAL_S = 15;
const MIN_WAITING_CALL_S = 10;
const WAITING_TOOL = /output$|wait|sleep|monitor|poll/i;
const WAITING_COMMAND = /\b(sleep|wait|watch)\b/i;
const PENDING_RESULT = /\b(in[ _-]progress|pending|queued|still running)\b/i;
/** A test run that fails says `running` too, so these count only in a result that is not an error. */
const RUNNING_RESULT = /\b(running|building|waiting)\b/i;

interface CompletedCall {
  call: StepEvent;
  result: StepEvent;
  error: ErrorKind | undefined;
  /** `tool` and `summary` are copied here for speed, since they are compared five times for every call. */
  tool: string | undefined;
  summary: string | undefined;
}

/** Finds a cycle of calls that repeats with the same arguments and the same results. */
export class RepeatDetector {
  /** How many times in a row the latest cycle has come. 1 for calls that repeat nothing. */
  times = 0;
  /** The latest calls, the newest first. */
  private readonly latest: CompletedCall[] = [];
  /** For each length of cycle, how many calls in a row were the same as the one that far back. */
  private readonly matches = new Array<number>(MAX_CYCLE_LENGTH).fill(0);
  /** For each length of cycle, whether any of those calls came too quickly to be polling. */
  private readonly fasterThanPolling = new Array<boolean>(MAX_CYCLE_LENGTH).fill(false);
  private cycleLength = 1;
  /** A cycle that a nudge interrupted. Its count still applies for as long as every new call belongs to it. */
  private interrupted: { cycle: CompletedCall[]; times: number; polling: boolean } | undefined;

  /** Returns whether `times` or the cycle may have changed. */
  add(call: StepEvent, result: StepEvent, error: ErrorKind | undefined): boolean {
    const { latest, matches, fasterThanPolling, times: before } = this;
    const previous = latest[0];
    const newest: CompletedCall = { call, result, error, tool: call.tool_name, summary: result.tool_result_summary };
    let moved: CompletedCall | undefined = newest;
    this.times = 1;
    // One pass both shifts `latest` by one place and tests each length of cycle.
    for (let back = 0; back < MAX_CYCLE_LENGTH && moved !== undefined; back++) {
      const earlier: CompletedCall | undefined = latest[back];
      latest[back] = moved;
      moved = earlier;
      const matched = earlier !== undefined && isSameCall(earlier, newest) ? (matches[back] as number) + 1 : 0;
      matches[back] = matched;
      if (matched === 0) continue;
      fasterThanPolling[back] =
        (matched > 1 && fasterThanPolling[back]) ||
        result.t - (previous as CompletedCall).result.t < MIN_POLLING_INTERVAL_S;
      const times = 1 + Math.floor(matched / (back + 1));
      if (times > this.times) [this.times, this.cycleLength] = [times, back + 1];
    }
    if (this.interrupted?.cycle.some((one) => isSameCall(one, newest)) === false) this.interrupted = undefined;
    if (this.interrupted !== undefined) this.times = Math.max(this.times, this.interrupted.times);
    return before !== 1 || this.times !== 1;
  }

  clear(): void {
    this.times = 0;
    this.latest.length = 0;
    this.interrupted = undefined;
    this.matches.fill(0);
  }

  /** A nudge has interrupted the cycle, which may resume from any of its calls. */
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
    if (cycle.some(indicatesWaiting)) return true;
    return !this.fasterThanPolling[this.cycleLength - 1] && cycle.every(({ result }) => result.is_error !== true);
  }

  /** Whether a call of the cycle does the waiting itself, by its words or by its own duration. */
  get waiting(): boolean {
    return (
      this.times >= 2 &&
      this.cycle.some((one) => indicatesWaiting(one) || one.result.t - one.call.t >= MIN_WAITING_CALL_S)
    );
  }

  /** The kind of error of the cycle's latest failed call. */
  get error(): ErrorKind | undefined {
    return this.times < 2 ? undefined : this.cycle.find(({ error }) => error !== undefined)?.error;
  }

  private get cycle(): CompletedCall[] {
    return this.interrupted?.cycle ?? this.latest.slice(0, this.cycleLength);
  }
}

function isSameCall(one: CompletedCall, other: CompletedCall): boolean {
  return one.tool === other.tool && one.summary === other.summary && hasSameArguments(one.call, other.call);
}

/** Most calls differ in a primitive argument, which avoids the deep comparison. */
function hasSameArguments({ tool_args: before }: StepEvent, { tool_args }: StepEvent): boolean {
  if (before === undefined || tool_args === undefined) return false;
  for (const key in tool_args) if (typeof tool_args[key] !== "object" && tool_args[key] !== before[key]) return false;
  return isDeepStrictEqual(before, tool_args);
}

function indicatesWaiting({ call, result }: CompletedCall): boolean {
  const [command, summary = ""] = [call.tool_args?.command, result.tool_result_summary];
  if (typeof command === "string" && WAITING_COMMAND.test(command)) return true;
  if (WAITING_TOOL.test(call.tool_name ?? "")) return result.is_error !== true;
  // A file's content may contain any word, so it says nothing about waiting.
  if (call.tool_args?.file_path !== undefined) return false;
  return PENDING_RESULT.test(summary) || (result.is_error !== true && RUNNING_RESULT.test(summary));
}
