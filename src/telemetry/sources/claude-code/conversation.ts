import type { StepEvent } from "../../../protocol/telemetry.js";
import { mcpServerOf } from "../../tool-calls/tool-names.js";
import { LONGEST_SILENCE_S } from "../history-entry.js";
import { isPersonsRefusal, type Trail } from "../agent-timeline.js";
import { runsSubagent, workingTime } from "./approval-waits.js";
import type { Fields } from "./line.js";

/** An answer this quick had no person in it. */
const UNATTENDED_S = 2;

interface Placed {
  at: number;
  line: number;
}
export interface Call extends Placed {
  id: string;
  tool: string;
  args: Fields;
  cwd: string | undefined;
}
export interface Result extends Placed {
  id: string;
  summary: string;
  failed: boolean;
  own_s: number | undefined;
}
export interface Turn extends Placed {
  id: string;
  model: string | undefined;
  stopReason: string | undefined;
  context: number | undefined;
  outputTokens: number;
}
export interface Compaction extends Placed {
  manual: boolean;
  before: number | undefined;
  after: number | undefined;
  took_s: number | undefined;
}

const milliseconds = (seconds: number): number => Math.round(Math.min(seconds, LONGEST_SILENCE_S) * 1000);

/** One agent's whole turns, calls and results as steps, with its work told from its waits for a person. */
export class Conversation {
  /** Whether Claude Code may stop to ask for approval. */
  asksApproval = true;
  iteration = 0;
  /** Since when the agent has been at work with nothing to show yet. Infinity while it waits for a prompt. */
  private since = Infinity;
  private lastWaitEnded = -Infinity;
  private prompts = 0;
  private trace: string;
  private totalTokens = 0;
  private readonly open = new Map<string, Call>();
  private readonly approvedTools = new Set<string>();
  /** Kept until the next turn shows how much context it left. */
  private compaction: (Compaction & { since: number }) | undefined;

  constructor(
    private readonly trail: Trail,
    private readonly session: string,
  ) {
    this.trace = `${session}-0`;
  }

  /** The model starts from here, for a cause that gives no step: a prompt, or a line that was read before. */
  resumeAt(at: number): void {
    this.since = Math.max(at, this.trail.at);
  }

  prompt(at: number, line: number): void {
    this.abandonCalls(at, line);
    if (this.since === Infinity) this.trace = `${this.session}-${++this.prompts}`;
    this.resumeAt(at);
  }

  /** A person or the provider ended the work. */
  stop(at: number, line: number, error?: string): void {
    this.reportCompaction();
    this.abandonCalls(at, line);
    const entry = this.trail.mark(at, this.since, line);
    if (error !== undefined) this.trail.log(entry, "error", error);
    this.since = Infinity;
  }

  turn({ at, line, model, stopReason, context, outputTokens }: Turn, makesCalls: boolean): void {
    this.reportCompaction(context);
    this.open.clear();
    this.iteration++;
    this.totalTokens += (context ?? 0) + outputTokens;
    const step = this.newStep("turn");
    step.model = model;
    step.latency_ms = at >= this.since ? milliseconds(at - this.since) : undefined;
    step.messages_tokens = context === undefined ? undefined : context + outputTokens;
    step.input_tokens = context;
    step.output_tokens = outputTokens;
    step.cumulative_tokens = this.totalTokens;
    step.stop_reason = stopReason ?? (makesCalls ? "tool_use" : "end_turn");
    this.trail.step(at, this.since, line, step);
    this.since = stopReason === "end_turn" && !makesCalls ? Infinity : this.trail.at;
  }

  call(call: Call): void {
    const step = this.newStep("tool_call");
    step.call_id = call.id;
    step.tool_name = call.tool;
    step.tool_args = call.args;
    step.cwd = call.cwd;
    this.trail.step(call.at, this.since, call.line, step);
    call.at = this.since = this.trail.at;
    this.open.set(call.id, call);
  }

  result({ id, at, line, summary, failed, own_s }: Result): void {
    this.reportCompaction();
    const call = this.open.get(id);
    this.open.delete(id);
    const rejected = failed && summary.startsWith("The user") && isPersonsRefusal(summary);
    const worked_s = call && this.timeOf(call, at, rejected, own_s);
    const step = this.newStep("tool_result");
    step.call_id = id;
    step.tool_name = call?.tool;
    step.tool_result_summary = summary;
    step.is_error = failed;
    step.latency_ms = worked_s === undefined ? undefined : milliseconds(worked_s);

    const began = this.waitsForSubagent() ? this.trail.at : at - (worked_s ?? 0);
    if (began > this.trail.at + UNATTENDED_S) this.lastWaitEnded = began;
    else if (call && !failed && at - call.at < UNATTENDED_S && mcpServerOf(call.tool))
      this.approvedTools.add(call.tool);
    this.trail.step(at, began, line, step);
    this.since = this.trail.at;
  }

  compact(compaction: Compaction): void {
    this.reportCompaction();
    const { at, manual, took_s } = compaction;
    const since = took_s !== undefined ? at - took_s : manual ? Infinity : this.since;
    this.compaction = { ...compaction, since };
    this.resumeAt(at);
  }

  /** `lastSign` is the last line that shows Claude Code still running. */
  end(lastSign: Placed): void {
    this.reportCompaction();
    this.abandonCalls(lastSign.at, lastSign.line);
    this.trail.end();
  }

  private timeOf(
    { tool, args, at: calledAt }: Call,
    at: number,
    rejected: boolean,
    own_s?: number,
  ): number | undefined {
    // A call cannot have run while an earlier one of its turn waited for approval.
    const took_s = Math.max(0, at - Math.max(calledAt, this.lastWaitEnded));
    const unattended = !this.asksApproval || this.approvedTools.has(tool);
    return workingTime({ tool, args, took_s, own_s, rejected, unattended });
  }

  private waitsForSubagent(): boolean {
    if (this.open.size > 0) for (const { tool } of this.open.values()) if (runsSubagent(tool)) return true;
    return false;
  }

  /** Calls that never got a result ran until `at`, unless they may have been waiting for a person. */
  private abandonCalls(at: number, line: number): void {
    if (this.open.size === 0) return;
    const hung = [...this.open.values()].some((call) => mcpServerOf(call.tool) && this.timeOf(call, at, false));
    if (hung) this.trail.mark(Math.min(at, this.trail.at + LONGEST_SILENCE_S), this.trail.at, line);
    this.open.clear();
    this.since = Infinity;
  }

  private reportCompaction(nextContext?: number): void {
    if (this.compaction === undefined) return;
    const { at, line, since, manual, before, after } = this.compaction;
    this.compaction = undefined;
    const step = this.newStep("compaction");
    step.latency_ms = at >= since && !manual ? milliseconds(at - since) : undefined;
    step.messages_tokens = nextContext ?? after;
    step.input_tokens = before;
    this.trail.step(at, since, line, step);
  }

  private newStep(event_type: StepEvent["event_type"]): StepEvent {
    const { session: session_id, trace: trace_id, iteration } = this;
    return { type: "step", agent: "", t: 0, ts: 0, event_type, session_id, trace_id, iteration };
  }
}
