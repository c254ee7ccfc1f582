import type { LogEvent } from "../../protocol/telemetry.js";
import {
  MENTIONS_CREDENTIAL,
  BLOCKED_CALL,
  DENIAL,
  FAILED_CHECK,
  MCP_ERROR,
  PROVIDER_ERROR,
  STORE_ERROR,
  WRITE_CONFLICT,
} from "./error-kinds.js";
import type { CrossAgentView } from "./cross-agent-view.js";
import { RecentValues, SlidingWindowCounter } from "../sliding-windows.js";
import { Dependency } from "./change-flags.js";

/** An agent counts as retrying from this many provider errors in a row. */
const MIN_ERRORS_WHEN_RETRYING = 3;
const MAX_OPEN_DENIALS = 50;
/** MCP errors that are closer than this belong to one loss of the connection. */
const MCP_DROP_GAP_S = 60;

/** What one agent's log lines say. */
export class LogView {
  readonly denials = new SlidingWindowCounter(300);
  readonly errors = new SlidingWindowCounter(300);
  readonly mcpErrors = new SlidingWindowCounter(300);
  readonly mcpDrops = new SlidingWindowCounter(3600);
  readonly recentProviderErrors = new SlidingWindowCounter(600);
  readonly writeConflicts = new SlidingWindowCounter(900);
  readonly storeErrors = new SlidingWindowCounter(300);
  readonly blockedCalls = new SlidingWindowCounter(300);
  blockedLeak: { tool: string; t: number } | undefined;
  /** Consecutive errors from the model's API, with no turn between. */
  providerErrors = 0;
  /** Requests in a row that the client gave up on. Unlike `providerErrors`, the count outlasts idle time. */
  failedRequests = 0;
  failedCheck: { message: string; times: number; t: number } | undefined;
  private openDenials = new RecentValues<LogEvent>(MAX_OPEN_DENIALS);

  constructor(private readonly crossAgent: CrossAgentView) {}

  observe(line: LogEvent): void {
    const { message, level, t } = line;
    if (DENIAL.test(message)) {
      this.denials.add(t);
      this.openDenials.add(line);
    }
    if (level !== "info" && PROVIDER_ERROR.test(message)) {
      this.setProviderErrors(this.providerErrors + 1);
      this.recentProviderErrors.add(t);
      if (level === "error") this.failedRequests++;
    }
    const [, tool, reason = ""] = BLOCKED_CALL.exec(message) ?? [];
    if (tool !== undefined) this.observeBlocked(tool, reason, t);
    if (level !== "error") return;
    this.errors.add(t);
    if (MCP_ERROR.test(message)) {
      if (t - (this.mcpErrors.lastAt ?? -Infinity) > MCP_DROP_GAP_S) this.mcpDrops.add(t);
      this.mcpErrors.add(t);
    }
    if (WRITE_CONFLICT.test(message)) this.writeConflicts.add(t);
    if (FAILED_CHECK.test(message)) {
      this.failedCheck = { message, times: message === this.failedCheck?.message ? this.failedCheck.times + 1 : 1, t };
    }
    if (STORE_ERROR.test(message)) {
      this.storeErrors.add(t);
      this.crossAgent.storeErrors.add(t);
      this.crossAgent.changed |= Dependency.catchAll;
    }
  }

  private observeBlocked(tool: string, reason: string, t: number): void {
    this.blockedCalls.add(t);
    if (tool.startsWith("mcp__") && MENTIONS_CREDENTIAL.test(reason)) this.blockedLeak = { tool, t };
  }

  /**
   * Counts the last 5 minutes' denials that no remedy has answered: all, or those with the same message as the latest.
   */
  countOpenDenials(t: number, sameMessageOnly: boolean): number {
    const count = this.denials.countAt(t);
    if (count === 0) return 0;
    const recent = this.openDenials.values.slice(-count);
    return sameMessageOnly ? recent.filter(({ message }) => message === recent.at(-1)?.message).length : recent.length;
  }

  clearOpenDenials(): void {
    this.openDenials = new RecentValues(MAX_OPEN_DENIALS);
  }

  setProviderErrors(count: number): void {
    const difference =
      Number(count >= MIN_ERRORS_WHEN_RETRYING) - Number(this.providerErrors >= MIN_ERRORS_WHEN_RETRYING);
    this.providerErrors = count;
    this.crossAgent.retryingAgents += difference;
    if (difference !== 0) this.crossAgent.changed |= Dependency.catchAll;
  }
}
