// While the clock is at full speed, JetStream's own timers decide what is redelivered. While it is held or slowed, they
// would run ahead. So each unacked message is then parked (its deadline on the server is moved a year ahead), and its
// real deadline is tracked here in simulated time.
import { ackWaitOf } from "../../sim/broker/consumer-settings.js";
import type { ConsumerSettings, Delivery } from "../../sim/broker-and-cluster-interfaces.js";
import type { Timer } from "../../sim/scheduler.js";
import { type NatsClient, REQUEST_TIMEOUT_MS } from "./client.js";
import { toNanos } from "./consumer-config.js";

/** A nak with a delay sets a message's deadline without using up a delivery. This delay is a year. */
const PARK_NAK = nakWithDelay(365 * 86_400 * 1e9);

interface UnackedMessage {
  delivery: Delivery;
  /** When it was handed over or last renewed. Undefined until an agent has it. */
  since_s?: number;
  timer?: Timer;
  /** The message was left parked because no agent had it yet. */
  parkedUntilHandOver?: boolean;
}

/** The deadlines of one consumer's unacked messages. */
export class AckDeadlines {
  private readonly unacked = new Map<number, UnackedMessage>();
  /**
   * In the order in which their deadlines passed. As on the server, a renewal does not remove a message from this set.
   */
  private readonly overdue = new Set<UnackedMessage>();
  private syncQueued = false;

  constructor(
    private readonly client: NatsClient,
    private readonly enqueue: ReturnType<NatsClient["createQueue"]>,
    private readonly settings: () => ConsumerSettings,
  ) {
    client.clock.onPaceChange(() => this.syncToServer());
  }

  get unackedCount(): number {
    return this.unacked.size;
  }

  /** Whether a waiting pull will bring a redelivery or an advisory. Past a lowered `max_deliver` there is neither. */
  get hasOverdue(): boolean {
    const { max_deliver } = this.settings();
    return [...this.overdue].some(({ delivery }) => max_deliver <= 0 || delivery.count <= max_deliver);
  }

  receiptOf(sequence: number): string | undefined {
    return this.unacked.get(sequence)?.delivery.receipt;
  }

  arrived(delivery: Delivery): void {
    this.forget(delivery.sequence);
    this.unacked.set(delivery.sequence, { delivery });
    if (!this.client.clock.atSpeed) this.syncToServer();
  }

  handedOver(sequence: number): void {
    const message = this.unacked.get(sequence);
    if (message === undefined) return;
    this.startTimer(message, this.client.clock.scheduler.now);
    if (message.parkedUntilHandOver && this.client.clock.atSpeed) this.syncToServer();
  }

  renew(sequence: number): void {
    const message = this.unacked.get(sequence);
    if (message?.since_s === undefined || this.overdue.has(message)) return;
    this.startTimer(message, this.client.clock.scheduler.now);
    if (this.client.clock.atSpeed) this.enqueue(() => this.client.publish(message.delivery.receipt, "+WPI"));
  }

  forget(sequence: number): void {
    const message = this.unacked.get(sequence);
    if (message === undefined) return;
    message.timer?.cancel();
    this.overdue.delete(message);
    this.unacked.delete(sequence);
  }

  /** Syncs at once, because the server would recheck its deadlines only after 100 real milliseconds. */
  settingsChanged(): void {
    // Messages that become overdue together are redelivered in stream order.
    for (const [, message] of [...this.unacked].sort(([a], [b]) => a - b)) {
      if (message.since_s !== undefined) this.startTimer(message, message.since_s);
    }
    this.syncToServer();
  }

  /** A restarted server knows which messages are overdue but not since when, so it redelivers them in stream order. */
  serverRestarted(): void {
    const overdue = [...this.overdue].sort((a, b) => a.delivery.sequence - b.delivery.sequence);
    this.overdue.clear();
    for (const message of overdue) this.overdue.add(message);
    // Without a sync, the server takes up to 1.5 real seconds to find them, and delivers new messages meanwhile.
    this.syncToServer();
  }

  /** Sends every deadline to the server again. */
  syncToServer(): void {
    if (this.syncQueued || this.unacked.size === 0) return;
    this.syncQueued = true;
    this.enqueue(() => {
      this.syncQueued = false;
      return this.whileParked(() => Promise.resolve());
    });
  }

  /**
   * Runs `job` while nothing can be redelivered. A redelivery in flight arrives before the parking is confirmed, so no
   * message is made overdue twice. Call it only from a job in the consumer's queue.
   */
  async whileParked(job: () => Promise<void>): Promise<void> {
    await Promise.all([...this.unacked.values()].map((message) => this.sendAck(message, PARK_NAK)));
    await job();
    const replies = [...this.overdue].map((message) => this.sendAck(message, "-NAK"));
    for (const message of this.unacked.values()) {
      if (message.since_s === undefined) {
        message.parkedUntilHandOver = true;
        replies.push(this.sendAck(message, PARK_NAK));
      } else if (this.client.clock.atSpeed && !this.overdue.has(message)) {
        // The server itself adds the extra backoff of a later delivery, so only the base ack wait is used here.
        const remaining_s = message.since_s + this.settings().ack_wait_s - this.client.clock.now();
        replies.push(this.sendAck(message, nakWithDelay(toNanos(remaining_s, this.client.clock.speed))));
      }
    }
    await Promise.all(replies);
  }

  private startTimer(message: UnackedMessage, since_s: number): void {
    const { clock } = this.client;
    message.since_s = since_s;
    message.timer?.cancel();
    message.timer = clock.scheduler.at(since_s + ackWaitOf(this.settings(), message.delivery.count), () => {
      this.overdue.add(message);
      // Before 2.10.23 the server's timer can sleep through one message's backoff while it waits for another's.
      if (!clock.atSpeed || this.settings().backoff_s.length > 0) this.syncToServer();
    });
  }

  private async sendAck({ delivery }: UnackedMessage, payload: string): Promise<void> {
    await this.client.connection.request(delivery.receipt, payload, { timeout: REQUEST_TIMEOUT_MS });
  }
}

function nakWithDelay(delay_ns: number): string {
  return `-NAK ${JSON.stringify({ delay: delay_ns })}`;
}
