// How each of an agent's tools has been doing. It outlasts sessions and idle time, so it sees failures at any pace.
import type { StepEvent } from "../../protocol/telemetry.js";
import type { ToolTraits } from "../tool-calls/tool-traits.js";
import type { ErrorKind } from "./error-kinds.js";

/** A model can invent any number of tool names. */
const MAX_TOOLS = 500;
const DURATIONS_KEPT = 10;
/** Quicker calls say nothing about how long a tool may take. */
const MIN_SLOW_S = 20;
/** A subagent, or a tool that waits for one or for a build, rarely takes longer. */
const OTHER_WORK_S = 20 * 60;
/** A tool that is not tried again within this many turns, or twice its usual number, no longer holds the agent up. */
const MIN_TURNS_UNTIL_STALE = 20;
/** After this many attempts their kind stays, so that one incident in changing words keeps one diagnosis. */
const ATTEMPTS_THAT_SET_KIND = 3;

/** Failures of one tool, or of one MCP server, with no success between them. */
export interface FailureRun {
  attempts: number;
  /** The tool that failed last. */
  tool: ToolTraits;
  kind: ErrorKind;
  lastTurn: number;
  lastTrace: string;
  longestGapTurns: number;
}

export class ToolHealth {
  /** The longest run that still goes on. */
  failing: FailureRun | undefined;
  private turn = 0;
  /** By tool, and by server. */
  private readonly runs = new Map<string, FailureRun>();
  /** Tools whose failures are counted once for each prompt or task, and end with any success. */
  private readonly ordinaryRuns = new Set<string>();
  /** For each tool that has worked: how long its latest successes took. */
  private readonly durations = new Map<string, number[]>();

  hasWorked(tool: ToolTraits): boolean {
    return this.durations.has(tool.name);
  }

  /** How long a call may take without being odd. One slow success among quick ones may have been a hang. */
  expectedTime_s(tool: ToolTraits, { tool_args }: StepEvent): number {
    const longestFirst = this.durations.get(tool.name)?.toSorted((a, b) => b - a) ?? [];
    const usual_s = longestFirst[longestFirst.length > 2 ? 1 : 0] ?? 0;
    const timeout_s = tool.runsShell && typeof tool_args?.timeout === "number" ? tool_args.timeout / 1000 : 0;
    return Math.floor(Math.max(usual_s, timeout_s, tool.runsSubagent || tool.waits ? OTHER_WORK_S : 0));
  }

  /** Returns whether `failing` has changed. */
  observeTurn(): boolean {
    this.turn++;
    if (this.failing === undefined || !this.isStale(this.failing)) return false;
    this.failing = undefined;
    return true;
  }

  /** Returns whether `failing` may have changed. */
  observeSuccess(tool: ToolTraits, took_s: number): boolean {
    let durations = this.durations.get(tool.name);
    if (durations === undefined && this.durations.size < MAX_TOOLS) this.durations.set(tool.name, (durations = []));
    // Most tools are never slow, and then nothing need be kept but that they have been quick.
    if (durations !== undefined && (took_s >= MIN_SLOW_S || durations.length < 2 || durations.some(isSlow))) {
      if (durations.push(took_s) > DURATIONS_KEPT) durations.shift();
    }
    if (this.runs.size === 0) return false;
    const { failing } = this;
    this.endRun(tool.name);
    if (tool.server !== undefined) this.endRun(serverKey(tool));
    if (this.ordinaryRuns.size > 0) {
      for (const key of this.ordinaryRuns) this.endRun(key);
      this.ordinaryRuns.clear();
    }
    return this.failing !== failing;
  }

  observeFailure(tool: ToolTraits, kind: ErrorKind, result: StepEvent, call: StepEvent | undefined): void {
    // Commands and file tools fail as a part of ordinary work, as when a test fails or an edit does not apply.
    const isOrdinary = tool.server === undefined && (tool.runsShell || call?.tool_args?.file_path !== undefined);
    for (const key of tool.server === undefined ? [tool.name] : [serverKey(tool), tool.name]) {
      const run = this.runs.get(key) ?? this.beginRun(key, tool, kind);
      if (isOrdinary) this.ordinaryRuns.add(key);
      // A log with no turns shows no parallel calls.
      const isNewAttempt = isOrdinary
        ? result.trace_id !== run.lastTrace
        : this.turn !== run.lastTurn || this.turn === 0;
      if (isNewAttempt || run.attempts === 0) run.attempts++;
      if (kind !== "other" && (run.attempts <= ATTEMPTS_THAT_SET_KIND || run.kind === "other")) run.kind = kind;
      run.longestGapTurns = Math.max(run.longestGapTurns, this.turn - run.lastTurn);
      run.tool = tool;
      run.lastTurn = this.turn;
      run.lastTrace = result.trace_id;
      if (run.attempts >= (this.failing?.attempts ?? 0)) this.failing = run;
    }
  }

  /** After a remedy or a restart, earlier failures no longer predict the next call's. */
  forgetFailures(): void {
    this.failing = undefined;
    this.runs.clear();
    this.ordinaryRuns.clear();
  }

  private beginRun(key: string, tool: ToolTraits, kind: ErrorKind): FailureRun {
    const run = { attempts: 0, tool, kind, lastTurn: this.turn, lastTrace: "", longestGapTurns: 0 };
    if (this.runs.size < MAX_TOOLS) this.runs.set(key, run);
    return run;
  }

  private endRun(key: string): void {
    if (this.runs.get(key) === this.failing) this.failing = undefined;
    this.runs.delete(key);
  }

  private isStale({ lastTurn, longestGapTurns }: FailureRun): boolean {
    return this.turn - lastTurn > Math.max(MIN_TURNS_UNTIL_STALE, 2 * longestGapTurns);
  }
}

const isSlow = (took_s: number): boolean => took_s >= MIN_SLOW_S;
const serverKey = ({ server }: ToolTraits): string => `server ${server}`;
