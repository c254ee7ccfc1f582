// Small memories that derived signals are made of.

/** The last few values. */
export class Recent<T> {
  values: T[] = [];

  constructor(readonly size: number) {}

  get full(): boolean {
    return this.values.length === this.size;
  }

  add(value: T): void {
    if (this.full) this.values.shift();
    this.values.push(value);
  }
}

/** How often something happened within a span of time. */
export class Tally {
  last: number | undefined;
  private readonly times: number[] = [];

  constructor(private readonly span_s: number) {}

  add(t: number): void {
    this.at(t);
    this.times.push(t);
    this.last = t;
  }

  at(t: number): number {
    while ((this.times[0] ?? Infinity) <= t - this.span_s) this.times.shift();
    return this.times.length;
  }
}
