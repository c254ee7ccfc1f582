/** About a third of a stage's turns. */
const LAGS = 8;

/** How alike the logarithms of an agent's nearby values are. */
export class Autocorrelation {
  pairs = 0;
  private sum = 0;
  private squares = 0;
  private products = 0;

  /** `recent` holds the same agent's values before this one, and is kept up to date here. */
  add(value: number, recent: number[]): void {
    const log = Math.log(value);
    for (const earlier of recent) {
      this.pairs++;
      this.sum += (log + earlier) / 2;
      this.squares += (log * log + earlier * earlier) / 2;
      this.products += log * earlier;
    }
    if (recent.push(log) > LAGS) recent.shift();
  }

  get value(): number {
    const meanSquared = (this.sum / this.pairs) ** 2;
    return Math.max(0, (this.products / this.pairs - meanSquared) / (this.squares / this.pairs - meanSquared) || 0);
  }
}
