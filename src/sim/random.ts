import seedrandom from "seedrandom";
import type { Range, LogNormal } from "../protocol/inputs.js";

/** A seeded random stream. Streams with different keys are independent, so a draw from one never shifts another. */
export class Random {
  /** Uniform, from 0 up to 1. */
  readonly next: () => number;
  protected hasSpare = false;
  private spare = NaN;

  constructor(...key: (string | number)[]) {
    this.next = seedrandom.alea(key.join("/"));
  }

  happens(share: number): boolean {
    return this.next() < share;
  }

  between({ min, max }: Range): number {
    return min + (max - min) * this.next();
  }

  /** Each order of magnitude is as likely as the next. `min` must be above 0. */
  logUniform({ min, max }: Range): number {
    return min * (max / min) ** this.next();
  }

  /** A whole number, with both ends possible. */
  integer({ min, max }: Range): number {
    return Math.floor(min + (max - min + 1) * this.next());
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(items.length * this.next())] as T;
  }

  /** A position in `weights`, or -1 if none is above 0. */
  weighted(weights: readonly number[]): number {
    let total = 0;
    for (const weight of weights) total += weight;
    let rest = this.next() * total;
    for (let position = 0; position < weights.length; position++)
      if ((rest -= weights[position] as number) < 0) return position;
    return -1;
  }

  normal(): number {
    if (this.hasSpare) {
      this.hasSpare = false;
      return this.spare;
    }
    // The polar method, which gives two at a time.
    for (;;) {
      const x = 2 * this.next() - 1;
      const y = 2 * this.next() - 1;
      const square = x * x + y * y;
      if (square >= 1 || square === 0) continue;
      const scale = Math.sqrt((-2 * Math.log(square)) / square);
      this.hasSpare = true;
      this.spare = y * scale;
      return x * scale;
    }
  }

  /** A standard normal value with this correlation to another. */
  correlated(other: number, correlation: number): number {
    return correlation * other + Math.sqrt(1 - correlation * correlation) * this.normal();
  }

  /** The wait for something that happens once in `mean`, on average. */
  exponential(mean: number): number {
    return -mean * Math.log(1 - this.next());
  }

  /** Pass `deviation` to correlate successive draws. */
  logNormal(spread: LogNormal, deviation = this.normal()): number {
    const { median, sigma } = spread.tail !== undefined && this.happens(spread.tail.share) ? spread.tail : spread;
    return Math.min(spread.max, median * Math.exp(sigma * deviation));
  }

  /** Lower-case letters and digits, for ids. */
  id(length: number): string {
    let code = "";
    while (code.length < length) code += Math.floor(this.next() * 36).toString(36);
    return code;
  }
}

/** Which draws a run is on: its seed's own, then fresh ones after each `reseed`. Streams poll it, so none leaks. */
export class Draws {
  name = "";

  reseed(name: string): void {
    this.name += `#${name}`;
  }
}

/** A stream that starts again when its run is reseeded. Only forks use it, so other runs pay for no check. */
export class ReseedableRandom extends Random {
  override readonly next = (): number => {
    this.reseedIfDue();
    return this.source();
  };
  private readonly key: string;
  private source: () => number;
  private drawsSeen = "";

  constructor(
    private readonly draws: Draws,
    ...key: (string | number)[]
  ) {
    super(...key);
    this.key = key.join("/");
    this.source = seedrandom.alea(this.key);
  }

  override normal(): number {
    this.reseedIfDue();
    return super.normal();
  }

  private reseedIfDue(): void {
    if (this.drawsSeen === this.draws.name) return;
    this.drawsSeen = this.draws.name;
    this.source = seedrandom.alea(this.key + this.drawsSeen);
    this.hasSpare = false;
  }
}
