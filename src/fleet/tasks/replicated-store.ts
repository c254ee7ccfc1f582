import type { Broker, Store, StoredValue } from "../../sim/broker-and-cluster-interfaces.js";

export const TASK_KEYS = "task.";
export const checkpointKey = (agent: string): string => `checkpoint.${agent}`;
export const leaseKey = (agent: string): string => `lease.${agent}`;

/** One copy of the task records and checkpoints. */
export class Replica {
  /** By agent, the causes that keep this replica from taking its writes. */
  private readonly outages = new Map<string, Set<symbol>>();

  constructor(
    readonly store: Store,
    private readonly agents: readonly string[],
  ) {}

  /** Refuses these agents' writes until the returned function is called. */
  refuse(agents: readonly string[]): () => void {
    const cause = Symbol();
    for (const agent of agents) this.outages.set(agent, (this.outages.get(agent) ?? new Set<symbol>()).add(cause));
    this.apply();
    return () => {
      for (const agent of agents) this.outages.get(agent)?.delete(cause);
      this.apply();
    };
  }

  /** Ends all that keeps it from taking the agent's writes. */
  repair(agent: string): void {
    if (this.outages.delete(agent)) this.apply();
  }

  private apply(): void {
    const served = this.agents.filter((agent) => !this.outages.get(agent)?.size);
    const ownKeys = served.flatMap((agent) => [checkpointKey(agent), leaseKey(agent)]);
    this.store.acceptOnly(served.length === this.agents.length ? undefined : [TASK_KEYS, ...ownKeys]);
  }
}

/** The store and its standby. Whatever is written here goes to both. */
export class ReplicatedStore {
  readonly replicas: readonly [Replica, Replica];

  constructor({ store, standby }: Broker, agents: readonly string[]) {
    this.replicas = [new Replica(store, agents), new Replica(standby, agents)];
  }

  put(key: string, value: StoredValue): void {
    for (const { store } of this.replicas) store.put(key, value);
  }

  delete(key: string): void {
    for (const { store } of this.replicas) store.delete(key);
  }
}
