import { isDeepStrictEqual } from "node:util";
import type { ConsumerInfo, NatsError } from "nats";
import { applyChange, findInvalidSetting } from "../../sim/broker/consumer-settings.js";
import type { ConsumerSettings, InboxInfo } from "../../sim/ports.js";
import { Deadlines } from "./deadlines.js";
import { readJson } from "./json.js";
import { type Link, REQUEST_LIMIT_MS } from "./connection.js";
import type { Names } from "./names.js";
import { Pulls } from "./pulls.js";
import { toConfig, toSettings } from "./consumer-config.js";

/** We see another client's request to change a consumer as the server does, which may take its time to obey. */
const OUTSIDE_CHANGE_WAITS_MS = [25, 100, 500, 2500, 12_500];

export interface ConsumerEvents {
  onExhausted(sequence: number): void;
  onOutsideChange(): void;
}

/** One agent's stream and durable. Its calls reach the server one after another, so none overtakes an ack. */
export class Consumer {
  readonly pulls: Pulls;
  readonly deadlines: Deadlines;
  private readonly inTurn: ReturnType<Link["lane"]>;
  private readonly stream: string;
  private readonly durable: string;
  private readonly subject: string;
  private exhausted = 0;
  /** The receipts of unacked messages that ran out of deliveries, by sequence. */
  private readonly spent = new Map<number, string>();
  /** Those of them that the server no longer counts as redelivered. */
  private readonly terminated = new Set<number>();
  private lookSoon: NodeJS.Timeout | undefined;
  private looksSinceRequest = 0;

  constructor(
    private readonly link: Link,
    names: Names,
    agent: string,
    public settings: ConsumerSettings,
    private readonly events: ConsumerEvents,
  ) {
    const stream = (this.stream = names.stream(agent));
    const durable = (this.durable = names.durable(agent));
    this.subject = names.inboxSubject(agent);
    this.inTurn = link.lane();
    this.deadlines = new Deadlines(link, this.inTurn, () => this.settings);
    this.pulls = new Pulls(link, this.inTurn, this.deadlines, { stream, durable, settings: () => this.settings });
    link.onEachConnection(() => this.listen());
  }

  send(text: string): void {
    this.inTurn(async () => {
      await this.pulls.withdrawUnwanted();
      this.pulls.sent((await this.link.jetstream.publish(this.subject, text)).seq);
    });
  }

  ack(sequence: number, receipt: string): void {
    const forget = (): void => {
      this.deadlines.forget(sequence);
      this.pulls.acked(sequence);
    };
    forget();
    this.inTurn(async () => {
      await this.link.connection.request(receipt, "+ACK", { timeout: REQUEST_LIMIT_MS });
      // A redelivery may have crossed the ack.
      forget();
      this.spent.delete(sequence);
      this.terminated.delete(sequence);
    });
  }

  info(onInfo: (info: InboxInfo) => void): void {
    this.inTurn(async () => {
      const { num_pending, num_ack_pending, num_redelivered } = await this.look();
      const info = {
        num_pending,
        num_ack_pending,
        num_redelivered: num_redelivered + this.terminated.size,
        num_exhausted: this.exhausted,
        ack_wait_s: this.settings.ack_wait_s,
        max_deliver: this.settings.max_deliver,
      };
      this.link.clock.post(() => onInfo(info));
    });
  }

  update(change: Partial<ConsumerSettings>, onDone: (refusal?: string) => void): void {
    this.inTurn(async () => {
      await this.look();
      const wanted = applyChange(this.settings, change);
      const refusal = findInvalidSetting(wanted) ?? (await this.ask(wanted));
      this.link.clock.post(() => onDone(refusal));
    });
  }

  /** The store does not hold that a message ran out of deliveries, so a new process would announce it again. */
  serverRestarted(): void {
    this.inTurn(async () => {
      for (const [sequence, receipt] of this.spent) {
        await this.link.connection.request(receipt, "+TERM", { timeout: REQUEST_LIMIT_MS });
        this.terminated.add(sequence);
      }
      this.spent.clear();
    });
    this.deadlines.serverRestarted();
  }

  private listen(): void {
    const { link, stream, durable, events } = this;
    link.subscribe(`$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES.${stream}.${durable}`, (advisory) => {
      const sequence = (readJson(advisory.string()) as { stream_seq?: unknown } | null | undefined)?.stream_seq;
      if (typeof sequence !== "number") return;
      this.exhausted++;
      const receipt = this.deadlines.receiptOf(sequence);
      if (receipt !== undefined) this.spent.set(sequence, receipt);
      this.deadlines.forget(sequence);
      link.clock.post(() => events.onExhausted(sequence));
    });
    // There is no advisory for an update. A user who may not listen here learns of one from the next `info`.
    for (const request of [`CREATE.${stream}.>`, `DURABLE.CREATE.${stream}.*`]) {
      link.connection.subscribe(`$JS.API.CONSUMER.${request}`, { callback: () => this.lookForOutsideChange() });
    }
  }

  /** Resolves to the server's reason if it refuses. */
  private async ask(wanted: ConsumerSettings): Promise<string | undefined> {
    const { manager, clock } = this.link;
    try {
      await manager.consumers.update(this.stream, this.durable, toConfig(wanted, clock.speed));
      // A server that has started again answers the first update with the settings from before it.
      const { config } = await manager.consumers.info(this.stream, this.durable);
      this.adopt(toSettings(config, clock.speed));
      return undefined;
    } catch (error) {
      const refusal = (error as NatsError).api_error?.description;
      if (refusal === undefined) throw error;
      return refusal;
    }
  }

  private async look(): Promise<ConsumerInfo> {
    const { manager, clock } = this.link;
    const info = await manager.consumers.info(this.stream, this.durable);
    const settings = toSettings(info.config, clock.speed);
    if (!isDeepStrictEqual(settings, this.settings)) {
      this.adopt(settings);
      clock.post(() => this.events.onOutsideChange());
    }
    return info;
  }

  private lookForOutsideChange(): void {
    // The first look is still to come, and a stream of requests must not put it off.
    if (this.lookSoon !== undefined && this.looksSinceRequest === 0) return;
    clearTimeout(this.lookSoon);
    this.looksSinceRequest = 0;
    this.planLook();
  }

  private planLook(): void {
    const wait_ms = OUTSIDE_CHANGE_WAITS_MS[this.looksSinceRequest];
    if (wait_ms === undefined || !this.link.isOpen) return;
    this.lookSoon = setTimeout(() => {
      this.inTurn(async () => void (await this.look()));
      this.looksSinceRequest++;
      this.planLook();
    }, wait_ms).unref();
  }

  private adopt(settings: ConsumerSettings): void {
    this.settings = settings;
    this.deadlines.settingsChanged();
  }
}
