import { Events, type JetStreamClient, type JetStreamManager, type Msg, type NatsConnection } from "nats";
import type { Subscription } from "nats";
import { messageOf, RunError } from "../../protocol/errors.js";
import type { LiveClock } from "../clock.js";

/** Long, so that a stall of this process is not mistaken for a timeout. Pings detect a dead server. */
export const REQUEST_TIMEOUT_MS = 30_000;

/** A run's NATS connection. It tracks the pending jobs, and is the one place where a NATS failure ends the run. */
export class NatsClient {
  jetstream: JetStreamClient;
  failure: RunError | undefined;
  private ended = false;
  private pendingJobs = 0;
  private closedOnPurpose: NatsConnection | undefined;
  /** Defined only during an outage. */
  private deferredJobs: (() => void)[] | undefined;
  private readonly waiters = new Set<() => void>();
  private readonly subscribers: (() => void)[] = [];

  constructor(
    readonly clock: LiveClock,
    public connection: NatsConnection,
    public manager: JetStreamManager,
    private readonly host: string,
    /** What to tell the user to do after a failure. */
    private readonly advice: string,
  ) {
    this.jetstream = this.attach(connection);
  }

  get isOpen(): boolean {
    return !this.ended;
  }

  get isIdle(): boolean {
    return this.pendingJobs === 0;
  }

  fail(reason: unknown): void {
    if (this.ended) return;
    const isLost = this.connection.isClosed() && this.connection !== this.closedOnPurpose;
    const cause = isLost ? "the connection was lost" : messageOf(reason);
    this.failure = new RunError(`The run cannot go on with NATS at ${this.host}: ${cause}.${this.advice}`);
    this.clock.fail(this.failure);
    this.end();
  }

  /** After this, no job starts, every `until` resolves, and errors are ignored. */
  end(): void {
    this.ended = true;
    this.notifyWaiters();
  }

  /** Defers new jobs until `resume`. They do not count as pending. Call it only when the client is idle. */
  suspend(): void {
    this.deferredJobs = [];
  }

  resume(): void {
    const { deferredJobs = [] } = this;
    this.deferredJobs = undefined;
    for (const enqueue of deferredJobs) enqueue();
  }

  /** Closes the connection without failing the run. */
  disconnect(): Promise<void> {
    this.closedOnPurpose = this.connection;
    return this.connection.close();
  }

  reconnect(connection: NatsConnection, manager: JetStreamManager): void {
    this.connection = connection;
    this.manager = manager;
    this.jetstream = this.attach(connection);
    for (const subscribe of this.subscribers) subscribe();
  }

  /** Calls `subscribe` now, and again for each new connection. */
  onEachConnection(subscribe: () => void): void {
    this.subscribers.push(subscribe);
    subscribe();
  }

  /** Creates a queue whose jobs run one at a time, and returns the function that adds a job to it. */
  createQueue(): (job: () => Promise<void> | void) => void {
    let last = Promise.resolve();
    const enqueue = (job: () => Promise<void> | void): void => {
      if (this.deferredJobs !== undefined) return void this.deferredJobs.push(() => enqueue(job));
      this.pendingJobs++;
      last = last
        .then(() => (this.ended ? undefined : job()))
        .catch((error: unknown) => this.fail(error))
        .finally(() => {
          this.pendingJobs--;
          this.notifyWaiters();
        });
    };
    return enqueue;
  }

  publish(subject: string, text: string, reply?: string): void {
    try {
      if (!this.ended) this.connection.publish(subject, text, { reply });
    } catch (error) {
      this.fail(error);
    }
  }

  subscribe(subject: string, onMessage: (message: Msg) => void, max?: number): Subscription {
    const callback = (error: Error | null, message: Msg): void => {
      if (error !== null) return this.fail(error);
      try {
        if (!this.ended) onMessage(message);
      } catch (thrown) {
        // This is a bug in a listener. Thrown into the NATS library, it would be lost and stop the library's read loop.
        this.clock.fail(thrown as Error);
      }
      this.notifyWaiters();
    };
    return this.connection.subscribe(subject, { callback, max });
  }

  /** Resolves to false if `timeout_ms` passes first. The condition is checked after each job and each message. */
  until(condition: () => boolean, timeout_ms?: number): Promise<boolean> {
    return new Promise((resolve) => {
      const finish = (met: boolean): void => {
        this.waiters.delete(check);
        clearTimeout(timeout);
        resolve(met);
      };
      const check = (): void => {
        if (this.ended || condition()) finish(true);
      };
      const timeout = timeout_ms === undefined ? undefined : setTimeout(finish, timeout_ms, false);
      this.waiters.add(check);
      check();
    });
  }

  private attach(connection: NatsConnection): JetStreamClient {
    void connection.closed().then(() => {
      if (connection !== this.closedOnPurpose) this.fail("the connection was lost");
    });
    void this.watchPermissions(connection);
    return connection.jetstream({ timeout: REQUEST_TIMEOUT_MS });
  }

  private notifyWaiters(): void {
    for (const check of this.waiters) check();
  }

  /** The server drops a message that this user may not publish, and reports that only as a status event. */
  private async watchPermissions(connection: NatsConnection): Promise<void> {
    for await (const { type, permissionContext } of connection.status()) {
      if (type === Events.Error && permissionContext?.operation === "publish") {
        this.fail(`this user may not publish to ${permissionContext.subject}`);
      }
    }
  }
}
