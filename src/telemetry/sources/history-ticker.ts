import { TICK_S } from "../../protocol/alarm.js";
import { StepMeter, type TokenStream } from "../step-meter.js";
import { STATUS_EVERY_S, type Telemetry } from "../../protocol/telemetry.js";
import type { HistoryEntry } from "./history-entry.js";

const DEFAULT_WINDOW = 200_000;
const LARGE_WINDOW = 1_000_000;
/** Ticks continue for this long into an idle period, and then skip to its end, since it may last for months. */
const MAX_IDLE_TICKING_S = 120;

/** Transcripts do not state the context window, so a context that outgrows the default one implies the large one. */
export function inferContextWindow(contextTokens: number): number {
  return contextTokens <= DEFAULT_WINDOW ? DEFAULT_WINDOW : Math.max(LARGE_WINDOW, contextTokens);
}

/**
 * History holds only steps and logs. This adds the heartbeats and `status` events that one agent would have sent
 * between them, and gives the times of the watchdog's ticks.
 */
export class HistoryTicker {
  /** The Unix time at which `t` is 0. */
  readonly origin: number;
  private readonly agent: string;
  private readonly meter: StepMeter;
  private nextTick = TICK_S;
  private nextStatus = 0;
  private lastEntryAt = 0;
  private traceId: string | null = null;

  constructor(
    first: HistoryEntry,
    private readonly givenWindow: number | undefined,
    private readonly emit: (event: Telemetry) => void,
  ) {
    this.origin = Math.round(first.at - first.t);
    this.agent = first.agent.name;
    this.meter = new StepMeter(givenWindow ?? DEFAULT_WINDOW);
  }

  /**
   * Emits the telemetry of the next tick before this entry, and returns its time. Undefined if there is no such tick.
   */
  tickBefore(entry: HistoryEntry): number | undefined {
    if (this.nextTick >= entry.t) return undefined;
    const workStart = entry.t - entry.worked_s;
    if (this.nextTick > this.lastEntryAt + MAX_IDLE_TICKING_S) {
      this.nextTick = Math.max(this.nextTick, Math.floor(workStart / TICK_S) * TICK_S);
      if (this.nextTick >= entry.t) return undefined;
    }
    const { step } = entry;
    const active = this.nextTick >= workStart;
    const isGenerating = active && step?.event_type === "turn";
    const streaming = isGenerating ? { from: workStart, to: entry.t, tokens: step.output_tokens ?? 0 } : undefined;
    return this.tick(active ? (step?.trace_id ?? this.traceId ?? "") : null, streaming);
  }

  add({ t, step, log }: HistoryEntry): void {
    this.lastEntryAt = t;
    if (step !== undefined) {
      this.traceId = step.trace_id;
      this.meter.observe(step);
      this.emit(step);
      if (this.givenWindow === undefined)
        this.meter.window = Math.max(this.meter.window, inferContextWindow(step.input_tokens ?? 0));
    }
    if (log !== undefined) this.emit(log);
  }

  /** The time of the tick that delivers the last steps. It has no heartbeat, since nothing is known after them. */
  get lastTick(): number {
    return this.nextTick;
  }

  private tick(task: string | null, streaming: TokenStream | undefined): number {
    const { agent, emit, meter, nextTick: t } = this;
    const ts = this.origin + t;
    emit({ type: "heartbeat", agent, t, ts, status: task === null ? "idle" : "active", task });
    if (t >= this.nextStatus) {
      const [context_stats, token_rate] = [meter.contextStats(), meter.tokenRate(t, streaming)];
      emit({ type: "status", agent, t, ts, context_stats, token_rate });
      this.nextStatus = t + STATUS_EVERY_S;
    }
    this.nextTick += TICK_S;
    return t;
  }
}
