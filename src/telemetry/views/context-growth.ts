const WINDOW_TURNS = 8;

/** How much a session's turns add to its context. Turns that gather context on purpose are left out. */
export class ContextGrowth {
  /** The latest growths, each written over the oldest. */
  private readonly growths: number[] = [];
  private count = 0;
  private lastTokens: number | undefined;
  /** Of the calls since the last turn. */
  private callsSinceTurn = 0;
  private firstCallReads = false;
  private lastCallReads = false;

  /** The growth that seven of the last eight turns reached. */
  get steady(): number | undefined {
    return this.count < WINDOW_TURNS ? undefined : secondSmallest(this.growths);
  }

  observeCall(reads: boolean): void {
    if (this.callsSinceTurn++ === 0) this.firstCallReads = reads;
    this.lastCallReads = reads;
  }

  /** A turn's input shows what the turn before it added, with its results. Returns whether that counted. */
  observeTurn(tokens: number | undefined): boolean {
    const { lastTokens, callsSinceTurn } = this;
    const gatheredContext = callsSinceTurn > 2 || (callsSinceTurn > 0 && this.firstCallReads && this.lastCallReads);
    this.lastTokens = tokens;
    this.callsSinceTurn = 0;
    if (tokens === undefined || lastTokens === undefined || gatheredContext) return false;
    this.growths[this.count++ % WINDOW_TURNS] = tokens - lastTokens;
    return true;
  }

  /** After a compaction or lost steps, the next turn's input cannot be compared with the last one's. */
  resetBaseline(): void {
    this.lastTokens = undefined;
  }
}

/** It runs after most turns, where sorting would be slow. */
function secondSmallest(values: number[]): number {
  let first = Infinity;
  let second = Infinity;
  for (const value of values) {
    if (value < second) second = value < first ? first : value;
    if (value < first) first = value;
  }
  return second;
}
