// Bounded windows over recent values and times, from which signals are derived.

/** Times that have left the window are dropped in batches of about this many. */
const PRUNE_EVERY = 256;

/** The last few values. */
export class RecentValues<T> {
  readonly values: T[] = [];

  constructor(private readonly size: number) {}

  add(value: T): void {
    if (this.values.length === this.size) this.values.shift();
    this.values.push(value);
  }
}

/** Counts events within a sliding window of time. */
export class SlidingWindowCounter {
  lastAt: number | undefined;
  private times: number[] = [];
  /** The position of the oldest time that is still within the window. */
  private firstInWindow = 0;

  constructor(private readonly window_s: number) {}

  add(t: number): void {
    if (this.times.length % PRUNE_EVERY === PRUNE_EVERY - 1) {
      this.countAt(t);
      this.times = this.times.slice(this.firstInWindow);
      this.firstInWindow = 0;
    }
    this.times.push(t);
    this.lastAt = t;
  }

  clear(): void {
    this.times = [];
    this.firstInWindow = 0;
    this.lastAt = undefined;
  }

  /** The count within the window that ends at `t`. */
  countAt(t: number): number {
    const { times } = this;
    while (this.firstInWindow < times.length && (times[this.firstInWindow] as number) <= t - this.window_s)
      this.firstInWindow++;
    return times.length - this.firstInWindow;
  }
}
