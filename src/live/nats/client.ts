import { Events, type JetStreamClient, type JetStreamManager, type Msg, type NatsConnection } from "nats";
import type { Subscription } from "nats";
import { messageOf, RunError } from "../../protocol/errors.js";
import type { LiveClock } from "../clock.js";

/** Long, because a pause of this process would pass for a timeout. Pings tell whether the server is alive. */
export const REQUEST_TIMEOUT_MS = 30_000;

/** A run's connection: the work that is under way on it, and the one place where its failures end the run. */
export class NatsClient {
  jetstream: JetStreamClient;
  failure: RunError | undefined;
  private ended = false;
  private pendingJobs = 0;
  private closedOnPurpose: NatsConnection | undefined;
  /** Set while the server is away. */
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

  /** From now on no work starts, nobody waits, and nothing is a failure. */
  end(): void {
    this.ended = true;
    this.notifyWaiters();
  }

  /** Jobs from now on wait for `resume`, and do not count as work. Call it when the link is idle. */
  suspend(): void {
    this.deferredJobs = [];
  }

  resume(): void {
    const { deferredJobs = [] } = this;
    this.deferredJobs = undefined;
    for (const enqueue of deferredJobs) enqueue();
  }

  /** Closes the connection, which is no failure. */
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

  /** Returns a function that takes jobs, and does them one after another. */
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
        // A listener's own fault. Inside the client it would be lost, and stop the client from reading.
        this.clock.fail(thrown as Error);
      }
      this.notifyWaiters();
    };
    return this.connection.subscribe(subject, { callback, max });
  }

  /** Resolves to false if `limit_ms` passes first. The condition is looked at after each job and each message. */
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

  /** The server drops a message that this user may not publish, and says so only here. */
  private async watchPermissions(connection: NatsConnection): Promise<void> {
    for await (const { type, permissionContext } of connection.status()) {
      if (type === Events.Error && permissionContext?.operation === "publish") {
        this.fail(`this user may not publish to ${permissionContext.subject}`);
      }
    }
  }
}
