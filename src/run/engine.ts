import { embeddedBroker } from "../sim/broker/broker.js";
import { embeddedCluster } from "../sim/cluster.js";
import type { BrokerConfig, ClusterConfig } from "../sim/broker-and-cluster-interfaces.js";
import { Scheduler } from "../sim/scheduler.js";
import { WARM_UP_S } from "../fleet/fleet.js";
import type { Infrastructure } from "../fleet/world.js";
import type { FleetSpec } from "../protocol/inputs.js";
import type { EngineParts } from "../protocol/record.js";

/** A Monday morning. */
const EMBEDDED_EPOCH_S = Date.UTC(2026, 0, 5, 9) / 1000;

/** A clock, a broker and a cluster. Its scheduler starts at the beginning of the warm-up. */
export interface Engine extends Infrastructure {
  parts: EngineParts;
  /** Runs everything up to `t` = 0, and all that is due then, as fast as it can. */
  runWarmUp(): Promise<void> | void;
  /** Runs up to this time, after which all telemetry so far has arrived. */
  advanceTo(t: number): Promise<void> | void;
  /** How late timers ran, in simulated seconds, at the 99th percentile and at worst. */
  lag(): { p99_s: number; max_s: number };
}

export function engineConfigFor({ agents, inbox, rollout }: FleetSpec): {
  broker: BrokerConfig;
  cluster: ClusterConfig;
} {
  const names = agents.map(({ name }) => name);
  const { ack_wait, max_deliver, max_ack_pending, backoff } = inbox;
  return {
    broker: { agents: names, consumer: { ack_wait_s: ack_wait, max_deliver, max_ack_pending, backoff_s: backoff } },
    cluster: { agents: names, strategy: rollout.strategy },
  };
}

export function embeddedEngine(fleet: FleetSpec): Engine {
  const scheduler = new Scheduler(-WARM_UP_S);
  const configs = engineConfigFor(fleet);
  return {
    scheduler,
    broker: embeddedBroker(scheduler, configs.broker),
    cluster: embeddedCluster(scheduler, configs.cluster),
    epoch_s: EMBEDDED_EPOCH_S,
    parts: { broker: "embedded", cluster: "embedded", speed: null },
    runWarmUp: () => scheduler.runUntil(0),
    advanceTo: (t) => scheduler.runUntil(t),
    lag: () => ({ p99_s: 0, max_s: 0 }),
  };
}
