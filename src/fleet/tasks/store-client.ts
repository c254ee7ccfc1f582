import type { StoredValue } from "../../sim/broker-and-cluster-interfaces.js";
import { type Routine, waitFor } from "../../sim/coroutine.js";
import type { Lifecycle } from "../agent/lifecycle-events.js";
import type { ErrorWording } from "../error-texts.js";
import type { World } from "../world.js";
import { checkpointKey, leaseKey, type Replica } from "./replicated-store.js";

export const STORE_RETRY_S = 15;
/** How long a client is without a store as it changes replicas. */
const FAILOVER_DOWNTIME_S = 10;

/** One agent's client of the store that holds task records and checkpoints. */
export class StoreClient {
  /** The replica that gets its requests. */
  replica: Replica;
  failovers = 0;
  private standby: Replica;
  private deletions = 0;
  /** A failover is under way until this time. */
  private switchingUntil = -Infinity;

  constructor(
    private readonly world: World,
    private readonly agent: string,
    private readonly lifecycle: Lifecycle,
    private readonly errors: ErrorWording,
  ) {
    [this.replica, this.standby] = world.store.replicas;
  }

  /** Writes one of the agent's own keys. If that fails, the agent logs the error. */
  private put(key: string, value: StoredValue, onDone: (stored: boolean) => void): void {
    const { world } = this;
    const answer = (stored: boolean): void => {
      if (!stored) {
        world.log(this.agent, "error", this.errors.text("store_unavailable"));
        this.lifecycle.emit({ kind: "store_error" });
      }
      onDone(stored);
    };
    // With no connection, the request never leaves the client.
    if (!world.broker.server.up || world.scheduler.now < this.switchingUntil) return answer(false);
    this.replica.store.put(key, value, answer);
  }

  /** The standby gets only what the replica has taken. */
  saveCheckpoint(checkpoint: StoredValue, onDone: (stored: boolean) => void): void {
    const key = checkpointKey(this.agent);
    const { standby, deletions } = this;
    this.put(key, checkpoint, (stored) => {
      if (stored && deletions === this.deletions) standby.store.put(key, checkpoint);
      onDone(stored);
    });
  }

  deleteCheckpoint(): void {
    this.deletions++;
    this.world.store.delete(checkpointKey(this.agent));
  }

  /** An agent must renew its lease before it reads or changes a task's record. */
  renewLease(onDone: (renewed: boolean) => void): void {
    this.put(leaseKey(this.agent), { renewed_at: this.world.ts }, onDone);
  }

  /** Renews the lease, and returns whether that worked. */
  reach(): Routine<boolean> {
    return waitFor((resume) => this.renewLease(resume));
  }

  get(key: string): Routine<unknown> {
    return waitFor((resume) => this.replica.store.get(key, resume));
  }

  /** Moves to the standby. A replica that the client has left before is first repaired and brought up to date. */
  failOver(): void {
    const { replica: from, standby: to, agent, world } = this;
    to.repair(agent);
    if (this.failovers++ > 0) {
      const key = checkpointKey(agent);
      from.store.get(key, (value) =>
        value === undefined ? to.store.delete(key) : to.store.put(key, value as StoredValue),
      );
    }
    [this.replica, this.standby] = [to, from];
    this.switchingUntil = world.scheduler.now + FAILOVER_DOWNTIME_S;
  }
}
