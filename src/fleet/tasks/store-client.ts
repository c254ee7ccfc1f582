import type { Lifecycle } from "../agent/lifecycle-events.js";
import type { World } from "../world.js";

export const STORE_RETRY_S = 15;

/** One agent's client of the bucket that holds task records and checkpoints. */
export class StoreClient {
  /** The store answers only while this is empty. */
  readonly outages = new Set<symbol>();
  /** A failover is under way until this time. */
  switchingUntil = -Infinity;

  constructor(
    private readonly world: World,
    private readonly agent: string,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** Whether a read or a write would go through now. If not, the agent logs the error. */
  tryReach(): boolean {
    const { world } = this;
    if (this.outages.size === 0 && world.broker.server.up && world.scheduler.now >= this.switchingUntil) return true;
    world.log(this.agent, "error", "KV request failed: 503 no responders");
    this.lifecycle.emit({ kind: "store_error" });
    return false;
  }
}
