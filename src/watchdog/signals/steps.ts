import { mcpServerOf, type StepEvent } from "../../protocol/telemetry.js";
import { Recent, Tally } from "./history.js";

interface OpenCall {
  since: number;
  server: string | undefined;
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
  private readonly errors = new Recent<boolean>(10);
  private readonly growths = new Recent<number>(8);
  private lowGrowth: number | undefined;
  private tokens: number | undefined;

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
        if (step.messages_tokens === undefined) return;
        if (this.tokens !== undefined) this.growths.add(step.messages_tokens - this.tokens);
        this.lowGrowth = undefined;
        this.tokens = step.messages_tokens;
        return;
      case "tool_call":
        this.open.set(step.call_id ?? "", { since: step.t, server: mcpServerOf(step.tool_name ?? "") });
        break;
      case "tool_result":
        this.observeResult(step);
        break;
      case "compaction":
        this.tokens = this.afterCompaction = step.messages_tokens;
        this.compactions.add(step.t);
        break;
    }
    this.lastActionAt = step.t;
  }

  /** The growth that six of the last eight turns reached. */
  get steadyGrowth(): number | undefined {
    if (this.growths.full) this.lowGrowth ??= thirdSmallest(this.growths.values);
    return this.lowGrowth;
  }

  oldestOpen(onlyMcp: boolean): OpenCall | undefined {
    if (this.open.size === 0) return undefined;
    for (const call of this.open.values()) if (!onlyMcp || call.server !== undefined) return call;
    return undefined;
  }

  private observeResult(step: StepEvent): void {
    const failed = step.is_error === true;
    const server = mcpServerOf(step.tool_name ?? "");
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

/** Without sorting, which showed in the profile. */
function thirdSmallest(values: number[]): number {
  let [first, second, third] = [Infinity, Infinity, Infinity];
  for (const value of values) {
    third = Math.min(third, Math.max(second, value));
    second = Math.min(second, Math.max(first, value));
    first = Math.min(first, value);
  }
  return third;
}
