// Small memories that derived signals are made of.

/** Times that have left the span are dropped in batches of about this many. */
const TIDY_EVERY = 256;

/** The last few values. */
export class Recent<T> {
  readonly values: T[] = [];

  constructor(private readonly size: number) {}

  add(value: T): void {
    if (this.values.length === this.size) this.values.shift();
    this.values.push(value);
  }
}

/** How often something happened within a span of time. */
export class Tally {
  last: number | undefined;
  private times: number[] = [];
  /** The position of the oldest time that is still within the span. */
  private first = 0;

  constructor(private readonly span_s: number) {}

  add(t: number): void {
    if (this.times.length % TIDY_EVERY === TIDY_EVERY - 1) {
      this.at(t);
      this.times = this.times.slice(this.first);
      this.first = 0;
    }
    this.times.push(t);
    this.last = t;
  }

  /** The count within the span that ends at `t`. */
  at(t: number): number {
    const { times } = this;
    while (this.first < times.length && (times[this.first] as number) <= t - this.span_s) this.first++;
    return times.length - this.first;
  }
}
