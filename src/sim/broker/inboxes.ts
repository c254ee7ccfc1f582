import type { BrokerConfig, Inboxes } from "../broker-and-cluster-interfaces.js";
import type { Scheduler } from "../scheduler.js";
import { Consumer, type Message } from "./consumer.js";
import { applyChange, effectiveSettings, findRefusal, refusedConfigError } from "./consumer-settings.js";

export function embeddedInboxes(scheduler: Scheduler, config: BrokerConfig): Inboxes & { serverRestarted(): void } {
  const refused = findRefusal(effectiveSettings(config.consumer));
  if (refused !== undefined) throw refusedConfigError(refused);

  const byReceipt = new Map<string, Message>();
  const exhaustedListeners: ((agent: string, sequence: number) => void)[] = [];
  const consumers = new Map<string, Consumer>();
  for (const agent of config.agents) {
    const onExhausted = (sequence: number): void => {
      for (const listener of exhaustedListeners) listener(agent, sequence);
    };
    consumers.set(agent, new Consumer(scheduler, agent, effectiveSettings(config.consumer), byReceipt, onExhausted));
  }
  const consumerOf = (agent: string): Consumer => {
    const consumer = consumers.get(agent);
    if (consumer === undefined) throw new Error(`No inbox was planned for ${agent}.`);
    return consumer;
  };

  return {
    send: (agent, body) => consumerOf(agent).add(JSON.stringify(body)),
    pull: (agent, onDelivery) => consumerOf(agent).pull(onDelivery),
    renew(receipt): void {
      const message = byReceipt.get(receipt);
      if (message !== undefined) message.since_s = scheduler.now;
    },
    ack(receipt): void {
      const message = byReceipt.get(receipt);
      message?.consumer.ack(message);
    },
    info(agent, onInfo): void {
      const consumer = consumerOf(agent);
      scheduler.after(0, () => onInfo(consumer.info()));
    },
    settings: (agent) => consumerOf(agent).settings,
    update(agent, change, onDone): void {
      const consumer = consumerOf(agent);
      scheduler.after(0, () => {
        const settings = applyChange(consumer.settings, change);
        const refusal = findRefusal(settings);
        if (refusal === undefined) consumer.update(settings);
        onDone(refusal);
      });
    },
    onExhausted: (listener) => void exhaustedListeners.push(listener),
    // Nobody else can reach this broker.
    onOutsideChange: () => undefined,
    serverRestarted: () => consumers.forEach((consumer) => consumer.serverRestarted()),
  };
}
