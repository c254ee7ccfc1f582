import { Random, type Draws, ReseedableRandom } from "../sim/random.js";
import type { Broker, Cluster } from "../sim/broker-and-cluster-interfaces.js";
import type { Scheduler } from "../sim/scheduler.js";
import type { FleetSpec } from "../protocol/inputs.js";
import type { ResponseEvent, Truth } from "../protocol/record.js";
import type { Telemetry } from "../protocol/telemetry.js";
import { ReplicatedStore } from "./tasks/replicated-store.js";
import { TelemetryPipeline } from "./telemetry-pipeline.js";

const DAY_S = 24 * 3600;

const twoDigits = (value: number): string => `${value < 10 ? "0" : ""}${Math.floor(value)}`;

export interface Infrastructure {
  scheduler: Scheduler;
  broker: Broker;
  cluster: Cluster;
  /** The Unix time of `t` = 0 on the simulated calendar. */
  epoch_s: number;
}

/** What every part of a fleet shares: its settings, clock, broker, cluster and record. */
export class World {
  readonly scheduler: Scheduler;
  readonly broker: Broker;
  readonly cluster: Cluster;
  readonly store: ReplicatedStore;
  readonly telemetryPipeline: TelemetryPipeline;
  /** False during the warm-up, in which nothing is sent or recorded. */
  observed = false;
  /** Set, before any random stream is made, in a run that will switch to fresh draws. */
  draws: Draws | undefined;
  private readonly epoch_s: number;
  /** A cache for `iso`, since `toISOString` for every event would take 2% of a run. */
  private day = { start_s: NaN, text: "" };

  constructor(
    readonly spec: FleetSpec,
    private readonly seed: number,
    { scheduler, broker, cluster, epoch_s }: Infrastructure,
    private readonly onEvent: (event: Telemetry | Truth | ResponseEvent) => void,
  ) {
    this.scheduler = scheduler;
    this.broker = broker;
    this.cluster = cluster;
    this.store = new ReplicatedStore(
      broker,
      spec.agents.map(({ name }) => name),
    );
    this.epoch_s = epoch_s;
    this.telemetryPipeline = new TelemetryPipeline((event) => broker.bus.sendTelemetry(event));
  }

  /** The time as events carry it: to the millisecond. */
  get t(): number {
    return Math.round(this.scheduler.now * 1000) / 1000;
  }

  get ts(): number {
    return Math.floor(this.epoch_s + this.scheduler.now);
  }

  iso(t = this.scheduler.now): string {
    const unix_s = Math.floor(this.epoch_s + t);
    const since_s = unix_s % DAY_S;
    const start_s = unix_s - since_s;
    if (start_s !== this.day.start_s) {
      this.day = { start_s, text: new Date(start_s * 1000).toISOString().slice(0, -"00:00:00.000Z".length) };
    }
    return `${this.day.text}${twoDigits(since_s / 3600)}:${twoDigits((since_s / 60) % 60)}:${twoDigits(since_s % 60)}.000Z`;
  }

  random(owner: string, purpose: string): Random {
    const { draws, seed } = this;
    return draws === undefined ? new Random(seed, owner, purpose) : new ReseedableRandom(draws, seed, owner, purpose);
  }

  /** Sends telemetry. The event is shared from here on, and must not be changed. */
  report(event: Telemetry): void {
    if (!this.observed) return;
    this.onEvent(event);
    this.telemetryPipeline.send(event);
  }

  log(agent: string, level: "info" | "warn" | "error", message: string): void {
    this.report({ type: "log", agent, t: this.t, ts: this.ts, level, message });
  }

  /** Writes to the record, and sends nothing to the broker. */
  record(event: Truth | ResponseEvent): void {
    if (this.observed) this.onEvent(event);
  }
}
