// The NATS library's pulls expire and cannot be withdrawn. Before nats-server 2.9.16, a pull that expires or is
// abandoned just as a message falls due uses up one of that message's deliveries. So the pulls here never expire, and
// are withdrawn only while every unacked message is parked.
import { createInbox, type Msg, type Subscription } from "nats";
import type { ConsumerSettings, Delivery } from "../../sim/broker-and-cluster-interfaces.js";
import type { AckDeadlines } from "./deadlines.js";
import { readJson } from "./parse-message.js";
import type { NatsClient } from "./client.js";
import { readReceipt } from "./ack-subject.js";

/** How long to wait for a message that is due. If it never comes, another client has taken or purged it. */
const DUE_WAIT = { waits: 4, each_ms: 500 };

export interface PullTarget {
  stream: string;
  durable: string;
  settings(): ConsumerSettings;
}

/** The agent's pulls on one consumer, and the one request that is open on the server for them. */
export class Pulls {
  private readonly waiting = new Set<{ onDelivery: (delivery: Delivery) => void }>();
  /** By sequence. A delivery whose pull was cancelled stays here, parked, for the next pull. */
  private readonly arrived = new Map<number, Delivery>();
  private request: Subscription | undefined;
  private lastSent = 0;
  private lastDelivered = 0;
  private gaveUpWaiting = false;

  constructor(
    private readonly client: NatsClient,
    private readonly enqueue: ReturnType<NatsClient["createQueue"]>,
    private readonly deadlines: AckDeadlines,
    private readonly target: PullTarget,
  ) {}

  /** Whether the server is about to answer the open request. */
  get isDue(): boolean {
    return this.isNewMessageDue || (this.request !== undefined && !this.gaveUpWaiting && this.deadlines.hasOverdue);
  }

  add(onDelivery: (delivery: Delivery) => void): () => void {
    const pull = { onDelivery };
    this.waiting.add(pull);
    if (this.arrived.size > 0) this.client.clock.post(() => this.handOver());
    this.openSoon();
    return () => {
      if (this.waiting.delete(pull)) this.enqueue(() => this.withdrawUnwanted());
    };
  }

  sent(sequence: number): void {
    this.lastSent = sequence;
  }

  acked(sequence: number): void {
    if (this.arrived.delete(sequence)) this.openSoon();
  }

  /** Withdraws the open request if no pull needs it. Call it only from a job in the consumer's queue. */
  async withdrawUnwanted(): Promise<void> {
    if (this.isWanted || this.request === undefined) return;
    await this.deadlines.whileParked(async () => {
      await this.waitWhile(() => this.isNewMessageDue);
      if (this.request === undefined) return;
      await this.request.drain();
      this.request = undefined;
      // An info request makes the server drop pull requests that have no subscriber.
      await this.client.manager.consumers.info(this.target.stream, this.target.durable);
    });
  }

  async waitWhile(isDue: () => boolean): Promise<void> {
    const { client } = this;
    for (let waits = 0; waits < DUE_WAIT.waits; waits++) {
      if (await client.until(() => !isDue(), DUE_WAIT.each_ms)) return;
      // The server or this process may only have stalled. After this round trip, both are known to be running.
      await client.manager.getAccountInfo().catch((error: unknown) => client.fail(error));
    }
    if (isDue()) this.gaveUpWaiting = true;
  }

  private get isNewMessageDue(): boolean {
    const { max_ack_pending } = this.target.settings();
    const hasRoom = max_ack_pending <= 0 || this.deadlines.unackedCount < max_ack_pending;
    return this.request !== undefined && !this.gaveUpWaiting && this.lastSent > this.lastDelivered && hasRoom;
  }

  private get isWanted(): boolean {
    return this.waiting.size > this.arrived.size;
  }

  /** Enqueues twice, so that the pull does not overtake an ack made later in the same event. */
  private openSoon(): void {
    this.enqueue(() =>
      this.enqueue(() => {
        if (this.isWanted && this.request === undefined) this.open();
      }),
    );
  }

  private open(): void {
    const { stream, durable } = this.target;
    const reply = createInbox();
    this.request = this.client.subscribe(reply, (message) => this.receive(message), 1);
    this.client.publish(`$JS.API.CONSUMER.MSG.NEXT.${stream}.${durable}`, JSON.stringify({ batch: 1 }), reply);
  }

  private receive(message: Msg): void {
    this.request = undefined;
    const receipt = message.reply ?? "";
    const parsed = readReceipt(receipt);
    if (parsed === undefined) {
      const { code, description } = message.headers ?? {};
      return this.client.fail(`it ended a pull from ${this.target.stream} (${code} ${description})`);
    }
    const { sequence, count } = parsed;
    const delivery = { body: readJson(message.string()), sequence, count, receipt };
    this.lastDelivered = Math.max(this.lastDelivered, sequence);
    this.gaveUpWaiting = false;
    this.arrived.set(sequence, delivery);
    this.deadlines.arrived(delivery);
    this.client.clock.post(() => this.handOver());
    if (this.isWanted) this.openSoon();
  }

  private handOver(): void {
    const [pull] = this.waiting;
    const [delivery] = this.arrived.values();
    if (delivery === undefined) return;
    if (pull === undefined) return this.deadlines.syncToServer();
    this.waiting.delete(pull);
    this.arrived.delete(delivery.sequence);
    this.deadlines.handedOver(delivery.sequence);
    pull.onDelivery(delivery);
  }
}
