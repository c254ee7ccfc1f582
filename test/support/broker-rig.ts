// One way to drive any broker, so that the same statements can be made about each.
import { embeddedBroker } from "../../src/sim/broker/broker.js";
import { LiveClock } from "../../src/live/clock.js";
import { connectNats, type NatsOptions } from "../../src/live/nats/index.js";
import type { Broker, ConsumerSettings, Delivery, InboxInfo } from "../../src/sim/broker-and-cluster-interfaces.js";
import { Scheduler } from "../../src/sim/scheduler.js";

export const AGENT = "cto";
/** How long before each timer a skipping clock runs again. */
const RUN_UP_S = 0.05;
export type Settings = Partial<ConsumerSettings>;
export type Rig = ReturnType<typeof rigOf>;

export function planWith(settings: Settings = {}) {
  const consumer = { ack_wait_s: 30, max_deliver: 3, max_ack_pending: 1000, backoff_s: [], ...settings };
  return { agents: [AGENT, "backend-2"], consumer };
}

export function embeddedRig(settings: Settings = {}) {
  const scheduler = new Scheduler();
  const runUntil = async (time: number) => scheduler.runUntil(time);
  return rigOf(embeddedBroker(scheduler, planWith(settings)), scheduler, runUntil, async () => undefined);
}

/**
 * Until `start`, time is stepped through event by event, as in a run's warm-up. After it the clock runs, and with
 * `skipping` it is held and set forward over the stretches in which nothing is due.
 */
export async function natsRig(options: NatsOptions, settings: Settings = {}, speed = 120) {
  const scheduler = new Scheduler();
  const clock = new LiveClock(scheduler, speed);
  const broker = await connectNats(clock, planWith(settings), options);
  let [started, skips] = [false, false];
  const runThrough = async (time: number) => {
    if (started) await clock.advanceTo(time);
    for (;;) {
      await broker.settle();
      clock.check();
      const next = Math.min(started ? clock.now() : time, scheduler.nextTime);
      const isLast = scheduler.nextTime > next;
      scheduler.runUntil(next);
      if (isLast) return;
    }
  };
  const runUntil = async (time: number) => {
    while (skips && scheduler.now < time) {
      await runThrough(scheduler.now);
      const next = () => Math.min(time, scheduler.nextTime);
      if (next() - clock.now() > 2 * RUN_UP_S) {
        const release = clock.hold();
        await broker.settle();
        scheduler.runUntil(next() - RUN_UP_S);
        release();
      } else await runThrough(next());
    }
    await runThrough(time);
  };
  const start = ({ skipping = false } = {}) => {
    clock.start();
    [started, skips] = [true, skipping];
  };
  return { ...rigOf(broker, scheduler, runUntil, broker.close), broker, clock, start };
}

function rigOf(broker: Broker, scheduler: Scheduler, runUntil: (time: number) => Promise<void>, close: () => unknown) {
  const { inboxes, bus, store, standby, server } = broker;
  const deliveries: (Delivery & { t: number })[] = [];
  const exhausted: [agent: string, sequence: number][] = [];
  inboxes.onExhausted((agent, sequence) => exhausted.push([agent, sequence]));

  const pass = (seconds: number) => runUntil(scheduler.now + seconds);
  const pull = () => inboxes.pull(AGENT, (delivery) => deliveries.push({ ...delivery, t: scheduler.now }));
  const answer = async <T>(ask: (onAnswer: (value: T) => void) => void) => {
    const answers: T[] = [];
    ask((value) => answers.push(value));
    if (answers.length > 0) throw new Error("The answer came before the call returned.");
    await pass(0);
    if (answers.length !== 1) throw new Error(`One call got ${answers.length} answers.`);
    return answers[0]!;
  };
  return {
    ...{ inboxes, bus, store, standby, server, scheduler, deliveries, exhausted, pass, pull, close },
    /** Each delivery so far, as `sequence#count`. */
    copies: () => deliveries.map(({ sequence, count }) => `${sequence}#${count}`),
    /** Sends a task and pulls it. */
    async take(body: object = {}) {
      inboxes.send(AGENT, body);
      return answer<Delivery>((onDelivery) =>
        inboxes.pull(AGENT, (delivery) => {
          deliveries.push({ ...delivery, t: scheduler.now });
          onDelivery(delivery);
        }),
      );
    },
    /** Ends the last outage, and lets all that waited go through. */
    comeBack: () => answer<boolean>((onAnswer) => server.start(() => onAnswer(server.up))),
    info: (agent = AGENT) => answer<InboxInfo>((onInfo) => inboxes.info(agent, onInfo)),
    update: (change: Settings) => answer<string | undefined>((onDone) => inboxes.update(AGENT, change, onDone)),
    get: (key: string) => answer<unknown>((onValue) => store.get(key, onValue)),
  };
}

export function heartbeat(t: number, agent = AGENT) {
  return { type: "heartbeat", agent, t, ts: 1_700_000_000 + t, status: "idle", task: null } as const;
}
