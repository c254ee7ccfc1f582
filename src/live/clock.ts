import { createHistogram } from "node:perf_hooks";
import type { Scheduler } from "../sim/scheduler.js";

const MAX_SLEEP_MS = 1000;
/** How far past the oldest pending timer an I/O result may be scheduled, in simulated seconds. */
const MAX_LEAD_S = 10;

/**
 * Drives a scheduler at `speed` times the wall clock, and feeds it the results of real I/O. The clock is held until
 * `start` is called. A timer always runs at its planned simulated time, even when the machine gets to it late.
 */
export class LiveClock {
  private anchor = { simulated_s: 0, wall_ms: 0 };
  private rate = 0;
  private holdCount = 1;
  private slowCount = 0;
  private failure: Error | undefined;
  private wake: (() => void) | undefined;
  private readonly paceListeners: (() => void)[] = [];
  private readonly posted: (() => void)[] = [];
  private deliveredCount = 0;
  private readonly lags_ms = createHistogram();

  constructor(
    readonly scheduler: Scheduler,
    readonly speed: number,
  ) {}

  /** Simulated seconds. */
  now(): number {
    const elapsed_s = (performance.now() - this.anchor.wall_ms) / 1000;
    return this.rate === 0 ? this.scheduler.now : this.anchor.simulated_s + elapsed_s * this.rate;
  }

  /** False while the clock is held or slowed. A real server's timers would then run ahead of simulated time. */
  get atSpeed(): boolean {
    return this.rate === this.speed;
  }

  onPaceChange(listener: () => void): void {
    this.paceListeners.push(listener);
  }

  /** How late timers ran, in simulated seconds, at the 99th percentile and at worst. */
  get lag(): { p99_s: number; max_s: number } {
    return { p99_s: this.lags_ms.percentile(99) / 1000, max_s: this.lags_ms.max / 1000 };
  }

  /** Ends the hold that the clock starts with. */
  start(): void {
    this.changePace(() => this.holdCount--);
  }

  /** Stops the clock until the returned function is called. */
  hold(): () => void {
    this.changePace(() => this.holdCount++);
    return once(() => this.changePace(() => this.holdCount--));
  }

  /** Runs the clock at 1× until the returned function is called. */
  slow(): () => void {
    this.changePace(() => this.slowCount++);
    return once(() => this.changePace(() => this.slowCount--));
  }

  /** Brings the result of real I/O into the simulation, after all that was posted before it. */
  post(event: () => void): void {
    const position = this.deliveredCount + this.posted.push(event);
    // A hold sets the clock back to the scheduler's time, so an earlier event may be planned for later than this one.
    this.scheduler.at(this.cappedNow(), () => {
      while (this.deliveredCount < position) {
        this.deliveredCount++;
        this.posted.shift()?.();
      }
    });
    this.wake?.();
  }

  /** Fails the run: `advanceTo` and `check` throw the first error given here. */
  fail(error: Error): void {
    this.failure ??= error;
    this.wake?.();
  }

  check(): void {
    if (this.failure !== undefined) throw this.failure;
  }

  async advanceTo(time: number): Promise<void> {
    for (;;) {
      this.check();
      const next = Math.min(time, this.scheduler.nextTime);
      const lag_s = this.now() - next;
      if (lag_s < 0) {
        await this.sleep(this.rate === 0 ? Infinity : (-lag_s / this.rate) * 1000);
        continue;
      }
      this.recordLag(lag_s);
      this.scheduler.runUntil(next);
      if (next === time) return;
    }
  }

  /**
   * `now`, capped near the oldest pending timer. After this process stalls, `now` is far ahead of the simulation, and
   * without the cap every response would seem to take as long as the stall.
   */
  private cappedNow(): number {
    return Math.min(this.now(), this.scheduler.nextTime + MAX_LEAD_S);
  }

  private recordLag(lag_s: number): void {
    this.lags_ms.record(Math.max(1, Math.round(lag_s * 1000)));
  }

  private sleep(real_ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timeout = setTimeout(resolve, Math.min(real_ms, MAX_SLEEP_MS));
      this.wake = (): void => {
        clearTimeout(timeout);
        resolve();
      };
    });
  }

  private changePace(change: () => void): void {
    const wasAtSpeed = this.atSpeed;
    // Moving the anchor discards a large lag before any timer has run late by it, so it is recorded here.
    const lag_s = this.now() - this.scheduler.nextTime;
    if (lag_s > MAX_LEAD_S) this.recordLag(lag_s);
    this.anchor = { simulated_s: this.cappedNow(), wall_ms: performance.now() };
    change();
    this.rate = this.holdCount > 0 ? 0 : this.slowCount > 0 ? Math.min(1, this.speed) : this.speed;
    if (this.atSpeed !== wasAtSpeed) for (const listener of this.paceListeners) listener();
    this.wake?.();
  }
}

function once(action: () => void): () => void {
  let done = false;
  return () => {
    if (!done) action();
    done = true;
  };
}
