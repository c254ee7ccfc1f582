import type { Scheduler } from "../../sim/scheduler.js";
import type { McpConnectionStatus } from "../../protocol/telemetry.js";

/** The link to one MCP server. Restarting the server makes a new one. */
export class McpConnection {
  connected = true;
  /** False while calls hang. The status still says `connected`. */
  responds = true;
  private latency_ms: number | null = null;
  private lastError: string | null = null;
  private retries = 0;
  private downUntil = -Infinity;

  constructor(
    readonly server: string,
    private readonly scheduler: Scheduler,
  ) {}

  get up(): boolean {
    return this.connected && this.scheduler.now >= this.downUntil;
  }

  /** A short drop, after which the client reconnects by itself. */
  dropFor(time_s: number): void {
    this.downUntil = this.scheduler.now + time_s;
  }

  recordSuccess(latency_ms: number): void {
    this.latency_ms = latency_ms;
    this.retries = 0;
  }

  recordFailure(error: string): void {
    this.lastError = error;
    this.retries++;
  }

  status(): McpConnectionStatus {
    return {
      server: this.server,
      status: this.up ? "connected" : "disconnected",
      latency_ms: this.up ? this.latency_ms : null,
      last_error: this.lastError,
      retry_count: this.retries,
    };
  }
}
