import type { ToolSpec } from "../../../protocol/inputs.js";
import type { StepEvent } from "../../../protocol/telemetry.js";
import { canonical } from "../../../text/names.js";
import { windowHolding } from "../../../telemetry/sources/context-window.js";
import type { HistoryAgent, HistoryEntry, HistoryItem } from "../../../telemetry/sources/history-entry.js";
import { classifyError, type ErrorKind } from "../../../telemetry/views/error-kinds.js";
import { Autocorrelation } from "./autocorrelation.js";
import { Frequency } from "./frequency.js";
import { Histogram } from "./histogram.js";
import { LookAlikeSample } from "./look-alike-sample.js";
import { kindOfTool } from "./tool-kinds.js";
import type { TimedTurn } from "./turn-time.js";

/** More turns than this would not change the estimates. */
const MAX_TIMED_TURNS = 300_000;
const MAX_TOOLS = 200;
/** A model may put any text in a tool name, and no transcript text may reach the fleet file. */
const TOOL_NAME = /^[A-Za-z][\w-]{0,127}$/;
const OTHER_TOOLS = "Other";

export class ToolSample {
  calls = 0;
  readonly times = new Histogram();
  /** Counts only calls that follow one of the same tool which succeeded. The others count towards `failsAgain`. */
  readonly failures = new Frequency();
  /** The kinds of those failures. */
  readonly errors = new Map<ErrorKind, number>();
  /** Of the turns that begin with this tool, those after which the next does too. */
  readonly again = new Frequency();

  constructor(readonly kind: ToolSpec["kind"]) {}
}

interface AgentProgress {
  traceId: string | undefined;
  task: TimedTurn[];
  lastTurn: StepEvent | undefined;
  /** The tool of the first call of the last turn that made any. */
  lastTool: ToolSample | undefined;
  failing: Set<ToolSample>;
  recentOutputs: number[];
  recentGrowths: number[];
  /** This turn's calls, in the order in which they were made. `samples` are the tool's, and then its kind's. */
  calls: Map<string | undefined, { samples: [ToolSample, ToolSample]; error?: ErrorKind | null }>;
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
  readonly errors = new Frequency();
  readonly failsAgain = new Frequency();
  readonly outputCorrelation = new Autocorrelation();
  readonly growthCorrelation = new Autocorrelation();
  /** Of subagent calls, those that follow another in the same turn. */
  readonly parallelSubagents = new Frequency();
  readonly lookAlikes = new LookAlikeSample();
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
      if ("ended" in item) {
        this.end(item.ended);
        continue;
      }
      this.lookAlikes.add(item);
      if (!item.agent.subagent) this.addEntry(item);
    }
  }

  private end(agent: HistoryAgent): void {
    const progress = this.agents.get(agent);
    if (progress !== undefined) this.countFailures(progress);
    this.agents.delete(agent);
    this.lookAlikes.end(agent);
  }

  private addEntry({ agent, worked_s, step, refusedBy }: HistoryEntry): void {
    this.active_s += worked_s;
    if (step === undefined) return;
    let progress = this.agents.get(agent);
    if (progress === undefined) {
      progress = {
        traceId: undefined,
        task: [],
        lastTurn: undefined,
        lastTool: undefined,
        failing: new Set(),
        recentOutputs: [],
        recentGrowths: [],
        calls: new Map(),
      };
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
    if (tokens) {
      this.outputTokens.add(tokens);
      this.outputCorrelation.add(tokens, progress.recentOutputs);
    }
    if (context) {
      this.largestWindow = Math.max(this.largestWindow, windowHolding(context));
      if (turn.iteration === 1) this.starts.add(context);
      if (before !== undefined && context > before) {
        this.growths.add(context - before);
        // What a read brings in depends on the file, and not on the mood.
        if (progress.lastTool?.kind !== "read" && progress.lastTool?.kind !== "search")
          this.growthCorrelation.add(context - before, progress.recentGrowths);
      }
    }
    if (!latency_ms) return;
    this.turnTimes.add(latency_ms / 1000);
    if (this.timedTurns++ >= MAX_TIMED_TURNS) return;
    if (turn.trace_id !== progress.traceId) this.tasks.push((progress.task = []));
    progress.traceId = turn.trace_id;
    progress.task.push({ time_s: latency_ms / 1000, tokens: tokens ?? NaN });
  }

  private addCall({ call_id, tool_name = "" }: StepEvent, progress: AgentProgress): void {
    const samples = this.samplesOf(tool_name);
    const [tool] = samples;
    for (const sample of samples) sample.calls++;
    this.calls++;
    if (tool.kind === "subagent") this.parallelSubagents.add(progress.calls.size > 0 && progress.lastTool === tool);
    if (progress.calls.size === 0) {
      progress.lastTool?.again.add(progress.lastTool === tool);
      progress.lastTool = tool;
    }
    progress.calls.set(call_id, { samples });
  }

  private addResult(result: StepEvent, progress: AgentProgress): void {
    const { call_id, is_error = false, latency_ms, tool_name = "" } = result;
    const call = progress.calls.get(call_id);
    if (call === undefined) return;
    call.error = is_error ? classifyError(result.tool_result_summary) : null;
    this.errors.add(is_error);
    if (latency_ms !== undefined) this.callTimes.add(latency_ms / 1000);
    if (call.error !== "unknown_tool") {
      if (latency_ms !== undefined)
        for (const { times } of call.samples) times.add(unround(latency_ms, this.calls) / 1000);
      return;
    }
    // A made-up tool is no tool of the fleet's. The call counts as a failed read.
    for (const sample of call.samples) sample.calls--;
    if (call.samples[0].calls === 0) this.tools.delete(tool_name);
    call.samples = this.samplesOf(Object.keys(this.known).find((name) => this.known[name]?.kind === "read") ?? "");
    for (const sample of call.samples) sample.calls++;
  }

  private addCompaction({ input_tokens, messages_tokens, latency_ms }: StepEvent, progress: AgentProgress): void {
    progress.lastTurn = undefined;
    if (messages_tokens) this.compactions.after.add(messages_tokens);
    // A manual compaction has no latency, and says nothing about the threshold.
    if (!latency_ms) return;
    this.compactions.times.add(latency_ms / 1000);
    if (input_tokens) this.compactions.before.add(input_tokens);
  }

  private countFailures({ calls, failing }: AgentProgress): void {
    for (const { samples, error } of calls.values()) {
      if (error === undefined) continue;
      const [tool] = samples;
      if (failing.has(tool)) this.failsAgain.add(error !== null);
      else for (const sample of samples) addFirstAttempt(sample, error);
      if (error === null) failing.delete(tool);
      else failing.add(tool);
    }
    calls.clear();
  }

  private samplesOf(name: string): [ToolSample, ToolSample] {
    const tool = this.tools.get(name) ?? this.findOrAddTool(name);
    if (!this.kinds.has(tool.kind)) this.kinds.set(tool.kind, new ToolSample(tool.kind));
    return [tool, this.kinds.get(tool.kind) as ToolSample];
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

function addFirstAttempt({ failures, errors }: ToolSample, error: ErrorKind | null): void {
  failures.add(error !== null);
  if (error !== null) errors.set(error, (errors.get(error) ?? 0) + 1);
}

/** Spreads short times over the millisecond to which they were rounded, or a fit would take each for a peak. */
function unround(time_ms: number, position: number): number {
  return time_ms < 100 ? Math.abs(time_ms + ((position * Math.SQRT2) % 1) - 0.5) : time_ms;
}
