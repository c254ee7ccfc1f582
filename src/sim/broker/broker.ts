import { withOutages } from "./outages.js";
import type { Broker, BrokerConfig } from "../broker-and-cluster-interfaces.js";
import type { Scheduler } from "../scheduler.js";
import { embeddedBus } from "./bus.js";
import { embeddedInboxes } from "./inboxes.js";
import { embeddedStore } from "./store.js";

/** A model of NATS and JetStream in virtual time. Bodies and values pass through JSON, as they do on a server. */
export function embeddedBroker(scheduler: Scheduler, config: BrokerConfig): Broker {
  const { serverRestarted, ...inboxes } = embeddedInboxes(scheduler, config);
  const comeBack = (onBack: () => void): void => {
    scheduler.after(0, () => {
      serverRestarted();
      onBack();
    });
  };
  return withOutages(
    { bus: embeddedBus(scheduler), inboxes, store: embeddedStore(scheduler), standby: embeddedStore(scheduler) },
    { stop: () => undefined, start: comeBack },
  );
}
