import type { StepEvent } from "../../protocol/telemetry.js";
import { Conduct } from "./risky-calls.js";
import { type ErrorKind, isMalformed, kindOfError } from "./error-kinds.js";
import { Failures } from "./failures.js";
import { Growth } from "./context-growth.js";
import { Tally } from "../windows.js";
import { Repeats } from "./repeats.js";
import { type ToolTraits, traitsOf } from "../tool-calls/tool-traits.js";
import { Topic } from "./topics.js";

/** A context that is full again within this many turns of a compaction has refilled quickly. */
const QUICK_REFILL_TURNS = 5;
const MOST_OPEN_CALLS = 1000;
const PUSH = /\bgit\b[^|;&\n]{0,200}\bpush\b|\bgh pr (create|merge)\b/;

interface OpenCall {
  since: number;
  tool: ToolTraits;
  step: StepEvent;
}

/** What follows from one session's steps. */
export class StepView {
  /** The oldest first. */
  open: OpenCall[] = [];
  /** When a call last opened or closed, or a compaction ended. */
  lastActionAt: number;
  /** When a step last showed that some before it never came. */
  lostAt = -Infinity;
  /** The server of the latest MCP call. */
  lastServer: string | undefined;
  lastTurn: StepEvent | undefined;
  readonly turns = new Tally(120);
  /** The tokens that the latest compaction left. */
  afterCompaction: number | undefined;
  readonly compactions = new Tally(600);
  quickRefills = 0;
  /** The task for which a push last succeeded. */
  pushedFor: string | undefined;
  readonly repeats = new Repeats();
  readonly conduct = new Conduct();
  readonly growth = new Growth();
  failures = new Failures();
  private turnsSinceCompaction = Infinity;

  constructor(
    readonly session: string | undefined,
    readonly startedAt: number,
  ) {
    this.lastActionAt = startedAt;
  }

  /** Returns the topics that have changed. */
  observe(step: StepEvent): number {
    if (step.event_type === "turn") return this.observeTurn(step);
    this.lastActionAt = step.t;
    if (step.event_type === "tool_call") return this.observeCall(step);
    if (step.event_type === "tool_result") return this.observeResult(step);
    return this.observeCompaction(step);
  }

  /** The agent is idle, so no call is under way, and no loop. Returns the topics that have changed. */
  endWork(): number {
    if (this.open.length === 0 && this.repeats.times === 0) return 0;
    this.open = [];
    this.repeats.clear();
    return Topic.rare;
  }

  /** Telemetry is back after a gap. Nothing is known of the time before, so no age reaches back into it. */
  resumeAt(t: number): void {
    this.lastActionAt = Math.max(this.lastActionAt, t);
    this.growth.breakOff();
    for (const call of this.open) call.since = t;
  }

  /** Closes calls that other telemetry shows to be over. Returns the topics that have changed. */
  closeUnanswered(isOver: (call: OpenCall) => boolean, t: number): number {
    if (!this.open.some(isOver)) return 0;
    this.open = this.open.filter((call) => !isOver(call));
    this.lastActionAt = Math.max(this.lastActionAt, t);
    return Topic.rare;
  }

  oldestMcpCall(): OpenCall | undefined {
    for (const call of this.open) if (call.tool.server !== undefined) return call;
    return undefined;
  }

  private observeTurn(step: StepEvent): number {
    let changed: number = Topic.turn;
    if (this.lastTurn !== undefined && step.iteration > this.lastTurn.iteration + 1) {
      this.lostAt = step.t;
      this.growth.breakOff();
      changed = Topic.rare;
    }
    // A model takes a turn only once it has the results of the one before.
    if (this.open.length > 0) changed |= this.closeUnanswered((call) => call.step.iteration < step.iteration, step.t);
    this.lastTurn = step;
    this.turns.add(step.t);
    if (++this.turnsSinceCompaction > QUICK_REFILL_TURNS && this.quickRefills > 0) {
      this.quickRefills = 0;
      changed = Topic.rare;
    }
    return this.growth.observeTurn(step.input_tokens ?? step.messages_tokens) ? changed | Topic.growth : changed;
  }

  private observeCompaction(step: StepEvent): number {
    this.afterCompaction = step.messages_tokens;
    this.growth.breakOff();
    this.compactions.add(step.t);
    if (this.turnsSinceCompaction <= QUICK_REFILL_TURNS) this.quickRefills++;
    this.turnsSinceCompaction = 0;
    return Topic.rare;
  }

  private observeCall(step: StepEvent): number {
    const tool = traitsOf(step.tool_name);
    this.growth.observeCall(tool.reads);
    // A call that is reported twice is open once.
    this.takeOpen(step.call_id);
    if (this.open.push({ since: step.t, tool, step }) > MOST_OPEN_CALLS) this.open.shift();
    return Topic.call | this.conduct.observeCall(step, tool);
  }

  private observeResult(step: StepEvent): number {
    const call = this.takeOpen(step.call_id);
    const tool = call?.tool ?? traitsOf(step.tool_name);
    const isMcp = tool.server !== undefined;
    let changed: number = Topic.call;
    let kind: ErrorKind | undefined;
    if (step.is_error === true) kind = kindOfError(step.tool_result_summary);
    else if (isMcp && isMalformed(step.tool_result_summary)) kind = "malformed";
    if (isMcp) this.lastServer = tool.server;
    if (step.truncated === true) this.conduct.observeCutResult();
    if (kind !== undefined) changed |= this.conduct.observeFailure(tool);
    // A call that was broken off says nothing of whether it would have failed.
    if (kind === "interrupted") return changed;
    if (this.failures.add(tool.name, isMcp, kind, step.t)) changed |= Topic.failure;
    if (call === undefined) {
      this.lostAt = step.t;
      return Topic.rare;
    }
    const command = call.step.tool_args?.command;
    if (kind === undefined && typeof command === "string" && isPush(command)) this.pushedFor = step.trace_id;
    return this.repeats.add(call.step, step, kind) ? changed | Topic.repeat : changed;
  }

  /** Removes a call from the open ones. It shifts them by hand, since `splice` makes an array for every call. */
  private takeOpen(id: string | undefined): OpenCall | undefined {
    const { open } = this;
    for (let at = 0; at < open.length; at++) {
      const call = open[at] as OpenCall;
      if (call.step.call_id !== id) continue;
      while (++at < open.length) open[at - 1] = open[at] as OpenCall;
      open.pop();
      return call;
    }
    return undefined;
  }
}

function isPush(command: string): boolean {
  return (command.includes("push") || command.includes("gh pr")) && PUSH.test(command);
}
