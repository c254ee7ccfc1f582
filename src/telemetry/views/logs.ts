import type { LogEvent } from "../../protocol/telemetry.js";
import {
  ABOUT_CREDENTIAL,
  BLOCKED_CALL,
  DENIAL,
  FAILED_CHECK,
  PROVIDER_ERROR,
  STORE_ERROR,
  WRITE_CONFLICT,
} from "./error-kinds.js";
import type { CrossAgentView } from "./cross-agent-view.js";
import { Recent, Tally } from "../windows.js";
import { Topic } from "./topics.js";

/** An agent counts as retrying from this many provider errors in a row. */
const RETRYING_FROM = 3;
const MOST_OPEN_DENIALS = 50;

/** What one agent's log lines say. */
export class LogView {
  readonly denials = new Tally(300);
  readonly errors = new Tally(300);
  readonly mcpErrors = new Tally(300);
  readonly storeErrors = new Tally(300);
  readonly blockedCalls = new Tally(300);
  blockedLeak: { tool: string; t: number } | undefined;
  /** In a row, with no turn between. */
  providerErrors = 0;
  writeConflictAt: number | undefined;
  failedCheck: { message: string; times: number; t: number } | undefined;
  private openDenials = new Recent<LogEvent>(MOST_OPEN_DENIALS);

  constructor(private readonly fleet: CrossAgentView) {}

  observe(line: LogEvent): void {
    const { message, level, t } = line;
    if (DENIAL.test(message)) {
      this.denials.add(t);
      this.openDenials.add(line);
    }
    if (level !== "info" && PROVIDER_ERROR.test(message)) this.setProviderErrors(this.providerErrors + 1);
    const [, tool, why = ""] = BLOCKED_CALL.exec(message) ?? [];
    if (tool !== undefined) this.observeBlocked(tool, why, t);
    if (level !== "error") return;
    this.errors.add(t);
    if (message.includes("MCP error")) this.mcpErrors.add(t);
    if (WRITE_CONFLICT.test(message)) this.writeConflictAt = t;
    if (FAILED_CHECK.test(message)) {
      this.failedCheck = { message, times: message === this.failedCheck?.message ? this.failedCheck.times + 1 : 1, t };
    }
    if (STORE_ERROR.test(message)) {
      this.storeErrors.add(t);
      this.fleet.storeErrors.add(t);
      this.fleet.changed |= Topic.rare;
    }
  }

  private observeBlocked(tool: string, why: string, t: number): void {
    this.blockedCalls.add(t);
    if (tool.startsWith("mcp__") && ABOUT_CREDENTIAL.test(why)) this.blockedLeak = { tool, t };
  }

  /** The last 5 minutes' denials that no remedy has answered: all, or those with the words of the latest. */
  unansweredDenials(t: number, onlyAlike: boolean): number {
    const count = this.denials.at(t);
    if (count === 0) return 0;
    const recent = this.openDenials.values.slice(-count);
    return onlyAlike ? recent.filter(({ message }) => message === recent.at(-1)?.message).length : recent.length;
  }

  answerDenials(): void {
    this.openDenials = new Recent(MOST_OPEN_DENIALS);
  }

  setProviderErrors(count: number): void {
    const difference = Number(count >= RETRYING_FROM) - Number(this.providerErrors >= RETRYING_FROM);
    this.providerErrors = count;
    this.fleet.retrying += difference;
    if (difference !== 0) this.fleet.changed |= Topic.rare;
  }
}
