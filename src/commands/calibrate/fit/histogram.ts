/** In natural logarithms: a bin is 2% wide. */
const BIN_WIDTH = 0.02;
/** Times are logged in whole milliseconds, and a zero has no logarithm. */
const MIN_VALUE = 0.00001;

/** A histogram with logarithmic bins, which holds any number of positive values in little memory. */
export class Histogram {
  count = 0;
  min = Infinity;
  max = 0;
  /** More than one value at `max` suggests that a limit, such as a timeout, cut them off. */
  countAtMax = 0;
  private readonly counts = new Map<number, number>();

  add(value: number): void {
    value = Math.max(MIN_VALUE, value);
    if (value > this.max) [this.max, this.countAtMax] = [value, 0];
    if (value === this.max) this.countAtMax++;
    this.min = Math.min(this.min, value);
    this.count++;
    const bin = Math.round(Math.log(value) / BIN_WIDTH);
    this.counts.set(bin, (this.counts.get(bin) ?? 0) + 1);
  }

  /** In ascending order. */
  bins(): { log: number; count: number }[] {
    return [...this.counts].sort(([a], [b]) => a - b).map(([bin, count]) => ({ log: bin * BIN_WIDTH, count }));
  }

  /** NaN when there are no values. */
  quantile(share: number): number {
    let rest = share * this.count;
    for (const { log, count } of this.bins()) {
      if (rest <= count)
        return Math.min(this.max, Math.max(this.min, Math.exp(log + (rest / count - 0.5) * BIN_WIDTH)));
      rest -= count;
    }
    return NaN;
  }

  countOver(value: number): number {
    return this.bins().reduce((over, { log, count }) => over + (log > Math.log(value) ? count : 0), 0);
  }
}
