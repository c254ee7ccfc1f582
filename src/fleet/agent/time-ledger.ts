import type { SpanKind } from "../../protocol/record.js";
import type { World } from "../world.js";

interface KeptStep {
  step: number;
  from: number;
  to: number;
  tokens: number;
}

/** Takes back what one agent did for a task in an attempt that is over. */
export type Forfeit = (reason: string) => void;

/** The truth about how one agent spends its time. Every second is booked exactly once. */
export class Ledger {
  /** How the time since the last booking counts if the run ends now. */
  underWay: SpanKind = "idle";
  /** The part of the step under way that only a fallback made necessary. A slower way is no more work. */
  detour_s = 0;
  private bookedUntil = 0;
  private pendingTokens = 0;
  private span: { kind: SpanKind; from: number; tokens: number } = { kind: "idle", from: 0, tokens: 0 };
  /** The useful steps of the task in hand, which may yet be lost. */
  private kept: KeptStep[] = [];
  private keptFor: Forfeit[] | undefined;

  constructor(
    private readonly world: World,
    private readonly agent: string,
  ) {}

  spend(tokens: number): void {
    if (this.world.observed) this.pendingTokens += tokens;
  }

  /** Books the time and tokens since the last booking. */
  book(kind: SpanKind, now = this.world.t): void {
    if (!this.world.observed) return;
    if (now === this.bookedUntil && this.pendingTokens === 0) return;
    if (kind !== this.span.kind) this.flush(kind);
    this.span.tokens += this.pendingTokens;
    this.pendingTokens = 0;
    this.bookedUntil = now;
  }

  keep(step: number): void {
    if (this.detour_s > 0) this.bookDetour();
    if (this.world.observed)
      this.kept.push({ step, from: this.bookedUntil, to: this.world.t, tokens: this.pendingTokens });
    this.book("useful");
  }

  /** The steps from this one on will have to be done again. */
  lose(step: number, reason: string): void {
    const first = this.kept.findIndex((kept) => kept.step >= step);
    if (first < 0) return;
    const lost = this.kept.splice(first);
    const tokens = lost.reduce((sum, kept) => sum + kept.tokens, 0);
    this.flush(this.span.kind);
    this.world.note({ type: "loss", agent: this.agent, t: this.world.t, since: lost[0]?.from ?? 0, tokens, reason });
  }

  /** The steps from here on are for the task that has these earlier attempts. */
  turnTo(attempts: Forfeit[] | undefined): void {
    if (attempts === this.keptFor) return;
    const { kept } = this;
    if (kept.length > 0) this.keptFor?.push((reason) => this.forfeit(kept, reason));
    this.kept = [];
    this.keptFor = attempts;
  }

  close(): void {
    this.book(this.underWay);
    this.flush("idle");
  }

  private forfeit(steps: KeptStep[], reason: string): void {
    const spans: [number, number][] = [];
    for (const { from, to } of steps) {
      const last = spans.at(-1);
      if (last?.[1] === from) last[1] = to;
      else spans.push([from, to]);
    }
    const tokens = steps.reduce((sum, step) => sum + step.tokens, 0);
    const { world, agent } = this;
    this.flush(this.span.kind);
    world.note({ type: "loss", agent, t: world.t, since: steps[0]?.from ?? 0, spans, tokens, reason });
  }

  private bookDetour(): void {
    const tokens = this.pendingTokens;
    this.pendingTokens = 0;
    this.book("wasted", Math.min(this.world.t, Math.round((this.bookedUntil + this.detour_s) * 1000) / 1000));
    this.pendingTokens = tokens;
  }

  private flush(next: SpanKind): void {
    const { kind, from, tokens } = this.span;
    const to = this.bookedUntil;
    if (to > from || tokens > 0) {
      this.world.note({ type: "span", agent: this.agent, t: this.world.t, kind, from, to, tokens });
    }
    this.span = { kind: next, from: to, tokens: 0 };
  }
}
