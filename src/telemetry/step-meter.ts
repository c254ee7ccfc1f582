import type { ContextStats, StepEvent, TokenRate } from "../protocol/telemetry.js";

const RATE_WINDOW_S = 60;

/** A turn's output, assumed to stream evenly from its start to its end. */
export interface TokenStream {
  from: number;
  to: number;
  tokens: number;
}

/** Computes the context and token figures of `status` from one agent's steps. */
export class StepMeter {
  private readonly streams: TokenStream[] = [];
  private readonly callTimes: number[] = [];
  private session: string | undefined;
  private tokens = 0;
  private baseline: number | undefined;
  private compactions = 0;
  private compactedAt: string | null = null;

  constructor(public window: number) {}

  startSession(id: string, tokens: number): void {
    this.session = id;
    this.tokens = tokens;
    this.baseline = undefined;
    this.compactions = 0;
    this.compactedAt = null;
  }

  observe(step: StepEvent): void {
    if (step.session_id !== this.session) this.startSession(step.session_id, 0);
    this.tokens = step.messages_tokens ?? this.tokens;
    if (step.event_type === "tool_call") {
      this.callTimes.push(step.t);
    } else if (step.event_type === "turn") {
      this.baseline ??= step.input_tokens;
      this.streams.push({ from: step.t - (step.latency_ms ?? 0) / 1000, to: step.t, tokens: step.output_tokens ?? 0 });
    } else if (step.event_type === "compaction") {
      this.baseline = this.tokens;
      this.compactions++;
      this.compactedAt = new Date(step.ts * 1000).toISOString();
    }
  }

  contextStats(): ContextStats {
    return {
      context_window_max_tokens: this.window,
      context_current_tokens: this.tokens,
      context_usage_percent: Math.round((1000 * this.tokens) / this.window) / 10,
      compaction_count: this.compactions,
      last_compaction_timestamp: this.compactedAt,
      tokens_since_last_compaction: Math.max(0, this.tokens - (this.baseline ?? this.tokens)),
    };
  }

  /** `streaming` is the turn in progress, which has no step yet. `t` must not decrease between calls. */
  tokenRate(t: number, streaming?: TokenStream): TokenRate {
    const since = t - RATE_WINDOW_S;
    keepOnly(this.streams, (stream) => stream.to > since);
    keepOnly(this.callTimes, (time) => time > since);
    let streamed = streaming === undefined ? 0 : tokensBetween(streaming, since, t);
    for (const stream of this.streams) streamed += tokensBetween(stream, since, t);
    const tokens = Math.round(streamed);
    const calls = this.callTimes.length;
    return { tokens_per_minute: tokens, tool_calls_per_minute: calls, ratio: Math.round(tokens / Math.max(1, calls)) };
  }
}

/** Filters in place, since new arrays for every `status` would show in the speed of a study. */
function keepOnly<T>(items: T[], keeps: (item: T) => boolean): void {
  let kept = 0;
  for (let index = 0; index < items.length; index++) if (keeps(items[index] as T)) items[kept++] = items[index] as T;
  while (items.length > kept) items.pop();
}

export function tokensBetween({ from, to, tokens }: TokenStream, since: number, until: number): number {
  if (to <= from) return tokens;
  return (tokens * Math.max(0, Math.min(to, until) - Math.max(from, since))) / (to - from);
}
