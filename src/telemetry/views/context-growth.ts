import type { StepEvent } from "../../protocol/telemetry.js";

const WINDOW_TURNS = 8;
const LONG_ANSWER_TOKENS = 1000;

/** How much a session's turns add to its context. Turns that gather context on purpose, or write much, are left out. */
export class ContextGrowth {
  /** A ring buffer of the latest turns' growth in tokens. */
  private readonly growths: number[] = [];
  private count = 0;
  private lastTokens: number | undefined;
  private callsSinceTurn = 0;
  /** Whether the first and the last of those calls only read. */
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

  /** A turn's input shows what the turn before it added, with its results. Returns whether that growth was recorded. */
  observeTurn(turn: StepEvent, previous: StepEvent | undefined): boolean {
    const tokens = turn.input_tokens ?? turn.messages_tokens;
    const { lastTokens, callsSinceTurn } = this;
    const gatheredContext = callsSinceTurn > 2 || (callsSinceTurn > 0 && this.firstCallReads && this.lastCallReads);
    this.lastTokens = tokens;
    this.callsSinceTurn = 0;
    if (tokens === undefined || lastTokens === undefined || gatheredContext) return false;
    // A new prompt or a long answer explains the growth.
    if (
      turn.trace_id !== previous?.trace_id ||
      (previous.output_tokens ?? 0) > Math.max(LONG_ANSWER_TOKENS, (tokens - lastTokens) / 2)
    )
      return false;
    this.growths[this.count++ % WINDOW_TURNS] = tokens - lastTokens;
    return true;
  }

  /** After a compaction or lost steps, the next turn's input cannot be compared with the last one's. */
  resetBaseline(): void {
    this.lastTokens = undefined;
  }
}

/** Avoids sorting, because it runs after most turns. */
function secondSmallest(values: number[]): number {
  let first = Infinity;
  let second = Infinity;
  for (const value of values) {
    if (value < second) second = value < first ? first : value;
    if (value < first) first = value;
  }
  return second;
}
