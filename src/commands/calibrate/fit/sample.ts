import type { ToolSpec } from "../../../protocol/inputs.js";
import type { StepEvent } from "../../../protocol/telemetry.js";
import { canonical } from "../../../text/names.js";
import { windowHolding } from "../../../telemetry/sources/context-window.js";
import type { HistoryAgent, HistoryEntry, HistoryItem } from "../../../telemetry/sources/history-entry.js";
import { Histogram } from "./histogram.js";
import { kindOfTool } from "./tool-kinds.js";
import type { TimedTurn } from "./turn-time.js";

/** More turns than this would not change the estimates. */
const MAX_TIMED_TURNS = 300_000;
const MAX_TOOLS = 200;
/** A model may put any text in a tool name, and no transcript text may reach the fleet file. */
const TOOL_NAME = /^[A-Za-z][\w-]{0,127}$/;
const OTHER_TOOLS = "Other";

class FailureCount {
  count = 0;
  failed = 0;

  add(failed: boolean): void {
    this.count++;
    if (failed) this.failed++;
  }
}

export class ToolSample {
  calls = 0;
  readonly times = new Histogram();
  /** Counts only calls whose previous call succeeded. The others count towards `failsAgain`. */
  readonly failures = new FailureCount();

  constructor(readonly kind: ToolSpec["kind"]) {}
}

interface AgentProgress {
  traceId: string | undefined;
  task: TimedTurn[];
  lastTurn: StepEvent | undefined;
  lastFailed: boolean;
  /** This turn's calls, in the order in which they were made. */
  calls: Map<string | undefined, { samples: ToolSample[]; sleeps: boolean; failed?: boolean }>;
}

/** The statistics of main sessions that a fit needs. A subagent counts as one long call, as it does in the fleet. */
export class StepSample {
  active_s = 0;
  turns = 0;
  calls = 0;
  readonly turnTimes = new Histogram();
  readonly outputTokens = new Histogram();
  readonly growths = new Histogram();
  readonly starts = new Histogram();
  readonly callTimes = new Histogram();
  readonly errors = new FailureCount();
  readonly failsAgain = new FailureCount();
  readonly compactions = { before: new Histogram(), after: new Histogram(), times: new Histogram() };
  largestWindow = windowHolding(0);
  readonly tasks: TimedTurn[][] = [];
  readonly tools = new Map<string, ToolSample>();
  readonly kinds = new Map<ToolSpec["kind"], ToolSample>();
  private timedTurns = 0;
  private readonly agents = new Map<HistoryAgent, AgentProgress>();

  /** A tool in `known` keeps the fleet's spelling and kind. */
  constructor(private readonly known: Record<string, ToolSpec>) {}

  add(items: readonly HistoryItem[]): void {
    for (const item of items) {
      if ("ended" in item) this.end(item.ended);
      else if (!item.agent.subagent) this.addEntry(item);
    }
  }

  private end(agent: HistoryAgent): void {
    const progress = this.agents.get(agent);
    if (progress !== undefined) this.countFailures(progress);
    this.agents.delete(agent);
  }

  private addEntry({ agent, worked_s, step, refusedBy }: HistoryEntry): void {
    this.active_s += worked_s;
    if (step === undefined) return;
    let progress = this.agents.get(agent);
    if (progress === undefined) {
      progress = { traceId: undefined, task: [], lastTurn: undefined, lastFailed: false, calls: new Map() };
      this.agents.set(agent, progress);
    }
    if (step.event_type === "turn") this.addTurn(step, progress);
    else if (step.event_type === "tool_call") this.addCall(step, progress);
    else if (step.event_type === "compaction") this.addCompaction(step, progress);
    else if (refusedBy === undefined) this.addResult(step, progress);
  }

  private addTurn(turn: StepEvent, progress: AgentProgress): void {
    const { latency_ms, input_tokens: context, output_tokens: tokens } = turn;
    const before = progress.lastTurn?.session_id === turn.session_id ? progress.lastTurn.input_tokens : undefined;
    this.countFailures(progress);
    progress.lastTurn = turn;
    this.turns++;
    if (tokens) this.outputTokens.add(tokens);
    if (context) {
      this.largestWindow = Math.max(this.largestWindow, windowHolding(context));
      if (turn.iteration === 1) this.starts.add(context);
      if (before !== undefined && context > before) this.growths.add(context - before);
    }
    if (!latency_ms) return;
    this.turnTimes.add(latency_ms / 1000);
    if (this.timedTurns++ >= MAX_TIMED_TURNS) return;
    if (turn.trace_id !== progress.traceId) this.tasks.push((progress.task = []));
    progress.traceId = turn.trace_id;
    progress.task.push({ time_s: latency_ms / 1000, tokens: tokens ?? NaN });
  }

  private addCall({ call_id, tool_name = "", tool_args }: StepEvent, progress: AgentProgress): void {
    const tool = this.tools.get(tool_name) ?? this.findOrAddTool(tool_name);
    if (!this.kinds.has(tool.kind)) this.kinds.set(tool.kind, new ToolSample(tool.kind));
    const samples = [tool, this.kinds.get(tool.kind) as ToolSample];
    for (const sample of samples) sample.calls++;
    this.calls++;
    const sleeps = typeof tool_args?.command === "string" && tool_args.command.startsWith("sleep ");
    progress.calls.set(call_id, { samples, sleeps });
  }

  private addResult({ call_id, is_error = false, latency_ms }: StepEvent, progress: AgentProgress): void {
    const call = progress.calls.get(call_id);
    if (call === undefined) return;
    call.failed = is_error;
    this.errors.add(is_error);
    if (latency_ms === undefined) return;
    this.callTimes.add(latency_ms / 1000);
    // `sleep` commands are left out of a tool's times, because the fleet simulates them as polling.
    if (!call.sleeps) for (const { times } of call.samples) times.add(latency_ms / 1000);
  }

  private addCompaction({ input_tokens, messages_tokens, latency_ms }: StepEvent, progress: AgentProgress): void {
    progress.lastTurn = undefined;
    if (messages_tokens) this.compactions.after.add(messages_tokens);
    // A manual compaction has no latency, and says nothing about the threshold.
    if (!latency_ms) return;
    this.compactions.times.add(latency_ms / 1000);
    if (input_tokens) this.compactions.before.add(input_tokens);
  }

  private countFailures(progress: AgentProgress): void {
    for (const { samples, failed } of progress.calls.values()) {
      if (failed === undefined) continue;
      if (progress.lastFailed) this.failsAgain.add(failed);
      else for (const { failures } of samples) failures.add(failed);
      progress.lastFailed = failed;
    }
    progress.calls.clear();
  }

  /** Tool names in a fleet file are case-insensitive, so different spellings of a name are one tool. */
  private findOrAddTool(rawName: string): ToolSample {
    const safeName = TOOL_NAME.test(rawName) && this.tools.size < MAX_TOOLS ? rawName : OTHER_TOOLS;
    const name = canonical(safeName, [...Object.keys(this.known), ...this.tools.keys()]) ?? safeName;
    const known = Object.hasOwn(this.known, name) ? this.known[name] : undefined;
    const tool = this.tools.get(name) ?? new ToolSample(known?.kind ?? kindOfTool(name));
    this.tools.set(name, tool);
    return tool;
  }
}
