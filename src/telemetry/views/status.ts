import type { StatusEvent } from "../../protocol/telemetry.js";
import { Dependency } from "./change-flags.js";

/** What one agent's `status` events say of its connections and its workspace. */
export class StatusView {
  latest: StatusEvent | undefined;
  /** The MCP servers that the latest `status` shows as disconnected. */
  disconnected: string[] = [];
  mcpRetries = 0;
  /** The time of the last `status` that showed no tokens. */
  silentAt = 0;
  /** Commits of main that the agent's last commit and pull left missing. */
  behindAfterCommit = 0;

  /** Returns the changed `Dependency` flags. */
  observe(status: StatusEvent): number {
    const { latest: before, behindAfterCommit } = this;
    const wasDisconnected = this.disconnected.length > 0;
    this.latest = status;
    if (status.token_rate.tokens_per_minute === 0) this.silentAt = status.t;
    this.observeGit(status.git, before?.git);
    this.observeConnections(status.mcp_status);
    const affectsOtherSignals =
      before === undefined ||
      wasDisconnected ||
      this.disconnected.length > 0 ||
      this.behindAfterCommit !== behindAfterCommit ||
      (status.git === undefined) !== (before.git === undefined) ||
      (status.mcp_status === undefined) !== (before.mcp_status === undefined) ||
      status.context_stats.context_window_max_tokens !== before.context_stats.context_window_max_tokens;
    return affectsOtherSignals ? Dependency.catchAll : Dependency.status;
  }

  /** A commit comes with a pull. Commits that were missing both before and after it were not pulled. */
  private observeGit(git: StatusEvent["git"], before: StatusEvent["git"]): void {
    if (git === undefined || before === undefined) return;
    if (git.behind < before.behind) this.behindAfterCommit = 0;
    else if (git.last_commit_at !== before.last_commit_at) this.behindAfterCommit = before.behind;
  }

  private observeConnections(mcp: StatusEvent["mcp_status"]): void {
    if (this.disconnected.length > 0) this.disconnected = [];
    this.mcpRetries = 0;
    for (const { server, status, retry_count } of mcp?.connections ?? []) {
      if (status === "disconnected") this.disconnected.push(server);
      this.mcpRetries = Math.max(this.mcpRetries, retry_count);
    }
  }
}
