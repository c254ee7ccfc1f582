import type { ToolSpec } from "../../../protocol/inputs.js";
import type { StepEvent } from "../../../protocol/telemetry.js";
import { canonical } from "../../../text/names.js";
import type { Agent, Entry, Item } from "../../../telemetry/sources/history-entry.js";
import { Histogram } from "./histogram.js";
import { kindOfTool } from "./tool-kinds.js";
import type { TimedTurn } from "./turn-time.js";

/** More would change no figure. */
const MOST_TIMED_TURNS = 300_000;
const MOST_TOOLS = 200;
/** A model may put anything where a name belongs, and no text of a transcript may reach the fleet file. */
const TOOL_NAME = /^[A-Za-z][\w-]{0,127}$/;
const OTHER_TOOLS = "Other";

class Trials {
  count = 0;
  hits = 0;

  add(hit: boolean): void {
    this.count++;
    if (hit) this.hits++;
  }
}

export class ToolSample {
  calls = 0;
  readonly times = new Histogram();
  /** Of calls that follow one that did not fail. */
  readonly failures = new Trials();

  constructor(readonly kind: ToolSpec["kind"]) {}
}

interface Followed {
  trace: string | undefined;
  task: TimedTurn[];
  lastTurn: StepEvent | undefined;
  lastFailed: boolean;
  /** This turn's calls, in the order in which they were made. */
  calls: Map<string | undefined, { samples: ToolSample[]; sleeps: boolean; failed?: boolean }>;
}

/** All that a fit needs to know of main sessions. A subagent is one long call, as it is in the fleet. */
export class Sample {
  active_s = 0;
  turns = 0;
  calls = 0;
  readonly turnTimes = new Histogram();
  readonly outputTokens = new Histogram();
  readonly growths = new Histogram();
  readonly starts = new Histogram();
  readonly callTimes = new Histogram();
  readonly errors = new Trials();
  readonly failsAgain = new Trials();
  readonly compactions = { before: new Histogram(), after: new Histogram(), times: new Histogram() };
  largestContext = 0;
  readonly tasks: TimedTurn[][] = [];
  readonly tools = new Map<string, ToolSample>();
  readonly kinds = new Map<ToolSpec["kind"], ToolSample>();
  private timedTurns = 0;
  private readonly agents = new Map<Agent, Followed>();

  /** A tool that the fleet has already keeps its spelling and kind. */
  constructor(private readonly known: Record<string, ToolSpec>) {}

  add(items: readonly Item[]): void {
    for (const item of items) {
      if ("ended" in item) this.end(item.ended);
      else if (!item.agent.subagent) this.addEntry(item);
    }
  }

  private end(agent: Agent): void {
    const followed = this.agents.get(agent);
    if (followed !== undefined) this.settleCalls(followed);
    this.agents.delete(agent);
  }

  private addEntry({ agent, worked_s, step, refusedBy }: Entry): void {
    this.active_s += worked_s;
    if (step === undefined) return;
    let followed = this.agents.get(agent);
    if (followed === undefined) {
      followed = { trace: undefined, task: [], lastTurn: undefined, lastFailed: false, calls: new Map() };
      this.agents.set(agent, followed);
    }
    if (step.event_type === "turn") this.addTurn(step, followed);
    else if (step.event_type === "tool_call") this.addCall(step, followed);
    else if (step.event_type === "compaction") this.addCompaction(step, followed);
    else if (refusedBy === undefined) this.addResult(step, followed);
  }

  private addTurn(turn: StepEvent, followed: Followed): void {
    const { latency_ms, input_tokens: context, output_tokens: tokens } = turn;
    const before = followed.lastTurn?.session_id === turn.session_id ? followed.lastTurn.input_tokens : undefined;
    this.settleCalls(followed);
    followed.lastTurn = turn;
    this.turns++;
    if (tokens) this.outputTokens.add(tokens);
    if (context) {
      this.largestContext = Math.max(this.largestContext, context);
      if (turn.iteration === 1) this.starts.add(context);
      if (before !== undefined && context > before) this.growths.add(context - before);
    }
    if (!latency_ms) return;
    this.turnTimes.add(latency_ms / 1000);
    if (this.timedTurns++ >= MOST_TIMED_TURNS) return;
    if (turn.trace_id !== followed.trace) this.tasks.push((followed.task = []));
    followed.trace = turn.trace_id;
    followed.task.push({ time_s: latency_ms / 1000, tokens: tokens ?? NaN });
  }

  private addCall({ call_id, tool_name = "", tool_args }: StepEvent, followed: Followed): void {
    const own = this.tools.get(tool_name) ?? this.toolNamed(tool_name);
    if (!this.kinds.has(own.kind)) this.kinds.set(own.kind, new ToolSample(own.kind));
    const samples = [own, this.kinds.get(own.kind) as ToolSample];
    for (const sample of samples) sample.calls++;
    this.calls++;
    const sleeps = typeof tool_args?.command === "string" && tool_args.command.startsWith("sleep ");
    followed.calls.set(call_id, { samples, sleeps });
  }

  private addResult({ call_id, is_error = false, latency_ms }: StepEvent, followed: Followed): void {
    const call = followed.calls.get(call_id);
    if (call === undefined) return;
    call.failed = is_error;
    this.errors.add(is_error);
    if (latency_ms === undefined) return;
    this.callTimes.add(latency_ms / 1000);
    // The fleet's polling stands for these.
    if (!call.sleeps) for (const { times } of call.samples) times.add(latency_ms / 1000);
  }

  private addCompaction({ input_tokens, messages_tokens, latency_ms }: StepEvent, followed: Followed): void {
    followed.lastTurn = undefined;
    if (messages_tokens) this.compactions.after.add(messages_tokens);
    // One that a person asked for has no time, and says nothing of the threshold.
    if (!latency_ms) return;
    this.compactions.times.add(latency_ms / 1000);
    if (input_tokens) this.compactions.before.add(input_tokens);
  }

  private settleCalls(followed: Followed): void {
    for (const { samples, failed } of followed.calls.values()) {
      if (failed === undefined) continue;
      if (followed.lastFailed) this.failsAgain.add(failed);
      else for (const { failures } of samples) failures.add(failed);
      followed.lastFailed = failed;
    }
    followed.calls.clear();
  }

  /** A fleet file takes no notice of letter case, so spellings of one name are one tool. */
  private toolNamed(written: string): ToolSample {
    const given = TOOL_NAME.test(written) && this.tools.size < MOST_TOOLS ? written : OTHER_TOOLS;
    const name = canonical(given, [...Object.keys(this.known), ...this.tools.keys()]) ?? given;
    const known = Object.hasOwn(this.known, name) ? this.known[name] : undefined;
    const tool = this.tools.get(name) ?? new ToolSample(known?.kind ?? kindOfTool(name));
    this.tools.set(name, tool);
    return tool;
  }
}
