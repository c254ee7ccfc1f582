import type { StepEvent } from "../../../protocol/telemetry.js";
import { mcpServerOf } from "../../tool-calls/mcp-tool-names.js";
import { MAX_SILENCE_S } from "../history-entry.js";
import { isUserRejection, type AgentTimeline } from "../agent-timeline.js";
import { runsSubagent, workingTime } from "./approval-waits.js";
import type { LineFields } from "./line.js";

/** A result that comes this quickly cannot have waited for a person. */
const MAX_UNATTENDED_S = 2;

interface Position {
  at: number;
  line: number;
}
export interface TranscriptCall extends Position {
  id: string;
  tool: string;
  args: LineFields;
  cwd: string | undefined;
}
export interface TranscriptResult extends Position {
  id: string;
  summary: string;
  failed: boolean;
  reported_s: number | undefined;
}
export interface TranscriptTurn extends Position {
  id: string;
  model: string | undefined;
  stopReason: string | undefined;
  contextTokens: number | undefined;
  outputTokens: number;
}
export interface TranscriptCompaction extends Position {
  manual: boolean;
  tokensBefore: number | undefined;
  tokensAfter: number | undefined;
  duration_s: number | undefined;
}

const toLatencyMs = (seconds: number): number => Math.round(Math.min(seconds, MAX_SILENCE_S) * 1000);

/** Converts one agent's assembled turns, calls and results to steps, and separates its work from waits for a person. */
export class Conversation {
  /** Whether Claude Code may stop to ask for approval. */
  asksApproval = true;
  iteration = 0;
  /** When the work towards the next step began. Infinity while the agent waits for a prompt. */
  private workingSince = Infinity;
  private lastWaitEnded = -Infinity;
  private prompts = 0;
  private traceId: string;
  private totalTokens = 0;
  private readonly openCalls = new Map<string, TranscriptCall>();
  private readonly approvedTools = new Set<string>();
  /** Kept until the next turn shows how much context it left. */
  private pendingCompaction: (TranscriptCompaction & { since: number }) | undefined;

  constructor(
    private readonly timeline: AgentTimeline,
    private readonly session: string,
  ) {
    this.traceId = `${session}-0`;
  }

  /** Marks the start of work when the cause produces no step: a prompt, or a line that was already read. */
  resumeAt(at: number): void {
    this.workingSince = Math.max(at, this.timeline.at);
  }

  addPrompt(at: number, line: number): void {
    this.abandonCalls(at, line);
    if (this.workingSince === Infinity) this.traceId = `${this.session}-${++this.prompts}`;
    this.resumeAt(at);
  }

  /** A person or the provider ended the work. */
  stop(at: number, line: number, error?: string): void {
    this.flushCompaction();
    this.abandonCalls(at, line);
    const entry = this.timeline.addWork(at, this.workingSince, line);
    if (error !== undefined) this.timeline.attachLog(entry, "error", error);
    this.workingSince = Infinity;
  }

  addTurn({ at, line, model, stopReason, contextTokens, outputTokens }: TranscriptTurn, makesCalls: boolean): void {
    this.flushCompaction(contextTokens);
    this.openCalls.clear();
    this.iteration++;
    this.totalTokens += (contextTokens ?? 0) + outputTokens;
    const step = this.newStep("turn");
    step.model = model;
    step.latency_ms = at >= this.workingSince ? toLatencyMs(at - this.workingSince) : undefined;
    step.messages_tokens = contextTokens === undefined ? undefined : contextTokens + outputTokens;
    step.input_tokens = contextTokens;
    step.output_tokens = outputTokens;
    step.cumulative_tokens = this.totalTokens;
    step.stop_reason = stopReason ?? (makesCalls ? "tool_use" : "end_turn");
    this.timeline.addStep(at, this.workingSince, line, step);
    this.workingSince = stopReason === "end_turn" && !makesCalls ? Infinity : this.timeline.at;
  }

  addCall(call: TranscriptCall): void {
    const step = this.newStep("tool_call");
    step.call_id = call.id;
    step.tool_name = call.tool;
    step.tool_args = call.args;
    step.cwd = call.cwd;
    this.timeline.addStep(call.at, this.workingSince, call.line, step);
    call.at = this.workingSince = this.timeline.at;
    this.openCalls.set(call.id, call);
  }

  addResult({ id, at, line, summary, failed, reported_s }: TranscriptResult): void {
    this.flushCompaction();
    const call = this.openCalls.get(id);
    this.openCalls.delete(id);
    const rejected = failed && summary.startsWith("The user") && isUserRejection(summary);
    const worked_s = call && this.workingTimeOf(call, at, rejected, reported_s);
    const step = this.newStep("tool_result");
    step.call_id = id;
    step.tool_name = call?.tool;
    step.tool_result_summary = summary;
    step.is_error = failed;
    step.latency_ms = worked_s === undefined ? undefined : toLatencyMs(worked_s);

    const workStart = this.waitsForSubagent() ? this.timeline.at : at - (worked_s ?? 0);
    if (workStart > this.timeline.at + MAX_UNATTENDED_S) this.lastWaitEnded = workStart;
    else if (call && !failed && at - call.at < MAX_UNATTENDED_S && mcpServerOf(call.tool))
      this.approvedTools.add(call.tool);
    this.timeline.addStep(at, workStart, line, step);
    this.workingSince = this.timeline.at;
  }

  addCompaction(compaction: TranscriptCompaction): void {
    this.flushCompaction();
    const { at, manual, duration_s } = compaction;
    const since = duration_s !== undefined ? at - duration_s : manual ? Infinity : this.workingSince;
    this.pendingCompaction = { ...compaction, since };
    this.resumeAt(at);
  }

  /** `lastActivity` is the last line that shows Claude Code still running. */
  end(lastActivity: Position): void {
    this.flushCompaction();
    this.abandonCalls(lastActivity.at, lastActivity.line);
    this.timeline.end();
  }

  private workingTimeOf(
    { tool, args, at: calledAt }: TranscriptCall,
    at: number,
    rejected: boolean,
    reported_s?: number,
  ): number | undefined {
    // A call cannot have run while an earlier one of its turn waited for approval.
    const duration_s = Math.max(0, at - Math.max(calledAt, this.lastWaitEnded));
    const unattended = !this.asksApproval || this.approvedTools.has(tool);
    return workingTime({ tool, args, duration_s, reported_s, rejected, unattended });
  }

  private waitsForSubagent(): boolean {
    if (this.openCalls.size > 0) for (const { tool } of this.openCalls.values()) if (runsSubagent(tool)) return true;
    return false;
  }

  /** Calls that never got a result ran until `at`, unless they may have been waiting for a person. */
  private abandonCalls(at: number, line: number): void {
    if (this.openCalls.size === 0) return;
    const hung = [...this.openCalls.values()].some(
      (call) => mcpServerOf(call.tool) && this.workingTimeOf(call, at, false),
    );
    if (hung) this.timeline.addWork(Math.min(at, this.timeline.at + MAX_SILENCE_S), this.timeline.at, line);
    this.openCalls.clear();
    this.workingSince = Infinity;
  }

  private flushCompaction(nextContext?: number): void {
    if (this.pendingCompaction === undefined) return;
    const { at, line, since, manual, tokensBefore, tokensAfter } = this.pendingCompaction;
    this.pendingCompaction = undefined;
    const step = this.newStep("compaction");
    step.latency_ms = at >= since && !manual ? toLatencyMs(at - since) : undefined;
    step.messages_tokens = nextContext ?? tokensAfter;
    step.input_tokens = tokensBefore;
    this.timeline.addStep(at, since, line, step);
  }

  private newStep(event_type: StepEvent["event_type"]): StepEvent {
    const { session: session_id, traceId: trace_id, iteration } = this;
    return { type: "step", agent: "", t: 0, ts: 0, event_type, session_id, trace_id, iteration };
  }
}
