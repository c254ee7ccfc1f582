import { mcpServerOf, type StepEvent } from "../../protocol/telemetry.js";
import { Recent, Tally } from "./history.js";
import { Repeats } from "./repeats.js";

/** A context that is full again within this many turns of a compaction has refilled quickly. */
const QUICK_REFILL_TURNS = 5;
const READS = /read|grep|glob|search|fetch|^ls$/i;
const MOST_TOOLS = 1000;
const readingTools = new Map<string, boolean>();

interface OpenCall {
  since: number;
  server: string | undefined;
  step: StepEvent;
}

/** What follows from one session's steps. */
export class StepView {
  readonly open = new Map<string, OpenCall>();
  /** When a call last opened or closed, or a compaction ended. */
  lastActionAt: number;
  lastErrorAt: number | undefined;
  errorsIn10 = 0;
  mcpErrorStreak = 0;
  /** The server of the latest MCP call. */
  lastServer: string | undefined;
  lastStopReason: string | undefined;
  /** The tokens that the latest compaction left. */
  afterCompaction: number | undefined;
  readonly compactions = new Tally(600);
  quickRefills = 0;
  readonly repeats = new Repeats();
  private turnsSinceCompaction = Infinity;
  private readonly errors = new Recent<boolean>(10);
  private readonly growths = new Recent<number>(8);
  private lowGrowth: number | undefined;
  private tokens: number | undefined;
  private turnCalls = 0;
  private firstTool: string | undefined;
  private lastTool: string | undefined;

  constructor(
    readonly session: string | undefined,
    t: number,
  ) {
    this.lastActionAt = t;
  }

  observe(step: StepEvent): void {
    switch (step.event_type) {
      case "turn":
        this.lastStopReason = step.stop_reason;
        if (++this.turnsSinceCompaction > QUICK_REFILL_TURNS) this.quickRefills = 0;
        return this.observeGrowth(step.input_tokens ?? step.messages_tokens);
      case "tool_call":
        if (this.turnCalls++ === 0) this.firstTool = step.tool_name;
        this.lastTool = step.tool_name;
        this.open.set(step.call_id ?? "", { since: step.t, server: mcpServerOf(step.tool_name ?? ""), step });
        break;
      case "tool_result":
        this.observeResult(step);
        break;
      case "compaction":
        this.afterCompaction = step.messages_tokens;
        this.tokens = undefined;
        this.compactions.add(step.t);
        if (this.turnsSinceCompaction <= QUICK_REFILL_TURNS) this.quickRefills++;
        this.turnsSinceCompaction = 0;
        break;
    }
    this.lastActionAt = step.t;
  }

  /** The agent is idle, so no call is under way, and no loop. */
  rest(): void {
    if (this.open.size > 0) this.open.clear();
    this.repeats.clear();
  }

  /** The growth that seven of the last eight turns reached, leaving out those that gather context. */
  get steadyGrowth(): number | undefined {
    if (this.growths.full) this.lowGrowth ??= secondSmallest(this.growths.values);
    return this.lowGrowth;
  }

  oldestOpen(onlyMcp: boolean): OpenCall | undefined {
    if (this.open.size === 0) return undefined;
    for (const call of this.open.values()) if (!onlyMcp || call.server !== undefined) return call;
    return undefined;
  }

  /** A turn's input shows what the turn before it, with its results, added. Reading gathers context on purpose. */
  private observeGrowth(tokens: number | undefined): void {
    const gathered = this.turnCalls > 2 || (this.turnCalls > 0 && reads(this.firstTool) && reads(this.lastTool));
    if (tokens !== undefined && this.tokens !== undefined && !gathered) {
      this.growths.add(tokens - this.tokens);
      this.lowGrowth = undefined;
    }
    this.tokens = tokens;
    this.turnCalls = 0;
  }

  private observeResult(step: StepEvent): void {
    const failed = step.is_error === true;
    const server = mcpServerOf(step.tool_name ?? "");
    const call = this.open.get(step.call_id ?? "");
    if (call !== undefined) this.repeats.add(call.step, step);
    this.open.delete(step.call_id ?? "");
    if (server !== undefined) {
      this.mcpErrorStreak = failed ? this.mcpErrorStreak + 1 : 0;
      this.lastServer = server;
      return;
    }
    if (this.errors.full && this.errors.values[0] === true) this.errorsIn10--;
    this.errors.add(failed);
    if (!failed) return;
    this.errorsIn10++;
    this.lastErrorAt = step.t;
  }
}

/** Remembered, since matching each call's name showed in the profile. */
function reads(tool = ""): boolean {
  let known = readingTools.get(tool);
  if (known !== undefined) return known;
  if (readingTools.size >= MOST_TOOLS) readingTools.clear();
  readingTools.set(tool, (known = READS.test(tool)));
  return known;
}

/** Without sorting, which showed in the profile. */
function secondSmallest(values: number[]): number {
  let [first, second] = [Infinity, Infinity];
  for (const value of values) {
    second = Math.min(second, Math.max(first, value));
    first = Math.min(first, value);
  }
  return second;
}
