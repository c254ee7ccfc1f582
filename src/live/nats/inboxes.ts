// Implements `Inboxes` on JetStream, with one stream and one consumer for each agent.
import type { ConsumerSettings, Inboxes } from "../../sim/broker-and-cluster-interfaces.js";
import { NatsConsumer } from "./consumer.js";
import type { NatsClient } from "./client.js";
import type { NatsNames } from "./names.js";
import { readReceipt } from "./ack-subject.js";

export interface NatsInboxes {
  inboxes: Inboxes;
  /** Whether no delivery is about to arrive. */
  isSettled(): boolean;
  waitForDueDeliveries(): Promise<void>;
  serverRestarted(): void;
}

export function createNatsInboxes(
  client: NatsClient,
  names: NatsNames,
  agents: string[],
  settings: ConsumerSettings,
): NatsInboxes {
  const exhaustedListeners: ((agent: string, sequence: number) => void)[] = [];
  const changeListeners: ((agent: string) => void)[] = [];
  const byStream = new Map<string, NatsConsumer>();
  for (const agent of agents) {
    const consumer = new NatsConsumer(client, names, agent, settings, {
      onExhausted: (sequence) => exhaustedListeners.forEach((listener) => listener(agent, sequence)),
      onOutsideChange: () => changeListeners.forEach((listener) => listener(agent)),
    });
    byStream.set(names.stream(agent), consumer);
  }
  const allPulls = [...byStream.values()].map(({ pulls }) => pulls);

  function consumerOf(agent: string): NatsConsumer {
    const consumer = byStream.get(names.stream(agent));
    if (consumer === undefined) throw new Error(`No inbox was planned for ${agent}.`);
    return consumer;
  }

  /** A saved receipt comes from the bucket, which other clients can write. A receipt for another stream is ignored. */
  function locate(receipt: string): [consumer: NatsConsumer | undefined, sequence: number] {
    const { stream = "", sequence = 0 } = readReceipt(receipt) ?? {};
    return [byStream.get(stream), sequence];
  }

  return {
    inboxes: {
      send: (agent, body) => consumerOf(agent).send(JSON.stringify(body)),
      pull: (agent, onDelivery) => consumerOf(agent).pulls.add(onDelivery),
      renew(receipt): void {
        const [consumer, sequence] = locate(receipt);
        consumer?.deadlines.renew(sequence);
      },
      ack(receipt): void {
        const [consumer, sequence] = locate(receipt);
        consumer?.ack(sequence, receipt);
      },
      info: (agent, onInfo) => consumerOf(agent).info(onInfo),
      settings: (agent) => consumerOf(agent).settings,
      update: (agent, change, onDone) => consumerOf(agent).update(change, onDone),
      onExhausted: (listener) => void exhaustedListeners.push(listener),
      onOutsideChange: (listener) => void changeListeners.push(listener),
    },
    serverRestarted: () => byStream.forEach((consumer) => consumer.serverRestarted()),
    isSettled: () => !allPulls.some((pulls) => pulls.isDue),
    waitForDueDeliveries: async () =>
      void (await Promise.all(allPulls.map((pulls) => pulls.waitWhile(() => pulls.isDue)))),
  };
}
