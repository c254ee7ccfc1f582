import type { SpanKind } from "../../protocol/record.js";
import type { World } from "../world.js";

interface UsefulStep {
  step: number;
  from: number;
  to: number;
  tokens: number;
}

/** Marks the work of an earlier attempt at a task as lost. */
export type MarkAttemptLost = (reason: string) => void;

/** The truth about how one agent spends its time. Every second is recorded exactly once. */
export class TimeLedger {
  /** How the time since the last `record` counts if the run ends now. */
  currentKind: SpanKind = "idle";
  /** The extra time that a fallback model or tool adds to the current step. It counts as wasted. */
  fallbackDelay_s = 0;
  private recordedUntil = 0;
  private pendingTokens = 0;
  private span: { kind: SpanKind; from: number; tokens: number } = { kind: "idle", from: 0, tokens: 0 };
  /** The useful steps of the current task, which may yet be lost. */
  private usefulSteps: UsefulStep[] = [];
  private attempts: MarkAttemptLost[] | undefined;

  constructor(
    private readonly world: World,
    private readonly agent: string,
  ) {}

  addTokens(tokens: number): void {
    if (this.world.observed) this.pendingTokens += tokens;
  }

  /** Records the time and tokens since the last call. */
  record(kind: SpanKind, now = this.world.t): void {
    if (!this.world.observed) return;
    if (now === this.recordedUntil && this.pendingTokens === 0) return;
    if (kind !== this.span.kind) this.flush(kind);
    this.span.tokens += this.pendingTokens;
    this.pendingTokens = 0;
    this.recordedUntil = now;
  }

  recordUsefulStep(step: number): void {
    if (this.fallbackDelay_s > 0) this.recordFallbackDelay();
    if (this.world.observed)
      this.usefulSteps.push({ step, from: this.recordedUntil, to: this.world.t, tokens: this.pendingTokens });
    this.record("useful");
  }

  /** This step and all later ones will have to be done again. */
  markLostFrom(step: number, reason: string): void {
    const first = this.usefulSteps.findIndex((kept) => kept.step >= step);
    if (first < 0) return;
    const lost = this.usefulSteps.splice(first);
    const tokens = lost.reduce((sum, kept) => sum + kept.tokens, 0);
    this.flush(this.span.kind);
    this.world.record({ type: "loss", agent: this.agent, t: this.world.t, since: lost[0]?.from ?? 0, tokens, reason });
  }

  /** Later steps belong to another task, which is identified by its list of earlier attempts. */
  switchTask(attempts: MarkAttemptLost[] | undefined): void {
    if (attempts === this.attempts) return;
    const { usefulSteps: kept } = this;
    if (kept.length > 0) this.attempts?.push((reason) => this.markLost(kept, reason));
    this.usefulSteps = [];
    this.attempts = attempts;
  }

  close(): void {
    this.record(this.currentKind);
    this.flush("idle");
  }

  private markLost(steps: UsefulStep[], reason: string): void {
    const spans: [number, number][] = [];
    for (const { from, to } of steps) {
      const last = spans.at(-1);
      if (last?.[1] === from) last[1] = to;
      else spans.push([from, to]);
    }
    const tokens = steps.reduce((sum, step) => sum + step.tokens, 0);
    const { world, agent } = this;
    this.flush(this.span.kind);
    world.record({ type: "loss", agent, t: world.t, since: steps[0]?.from ?? 0, spans, tokens, reason });
  }

  private recordFallbackDelay(): void {
    const tokens = this.pendingTokens;
    this.pendingTokens = 0;
    this.record(
      "wasted",
      Math.min(this.world.t, Math.round((this.recordedUntil + this.fallbackDelay_s) * 1000) / 1000),
    );
    this.pendingTokens = tokens;
  }

  private flush(next: SpanKind): void {
    const { kind, from, tokens } = this.span;
    const to = this.recordedUntil;
    if (to > from || tokens > 0) {
      this.world.record({ type: "span", agent: this.agent, t: this.world.t, kind, from, to, tokens });
    }
    this.span = { kind: next, from: to, tokens: 0 };
  }
}
