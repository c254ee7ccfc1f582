// History does not state the model's context window, so it is inferred.
import type { StepEvent } from "../../protocol/telemetry.js";

const USUAL_WINDOW = 200_000;
const LARGE_WINDOW = 1_000_000;
/** Claude Code's suffix for the large window, and the models that have it by default: Opus 4.7 and all from 5 on. */
const LARGE_MODEL = /\[1m\]|claude-(opus-4-[7-9]|(opus|sonnet|fable|mythos)-[5-9])\b/i;

/** The smallest usual window that holds a context. */
export function windowHolding(contextTokens: number): number {
  return contextTokens <= USUAL_WINDOW ? USUAL_WINDOW : Math.max(LARGE_WINDOW, contextTokens);
}

/** One agent's window: by its model's name, until its context shows better. */
export class ContextWindow {
  private model: string | undefined;
  private size = USUAL_WINDOW;

  /** Returns the window as of this step. */
  observe(step: StepEvent | undefined): number {
    const { event_type, model = this.model, input_tokens = 0, latency_ms } = step ?? {};
    if (model !== this.model) this.size = LARGE_MODEL.test(model ?? "") ? LARGE_WINDOW : USUAL_WINDOW;
    this.model = model;
    // Some plans and providers give a large model the usual window. An automatic compaction shows where the limit is.
    if (event_type === "compaction" && latency_ms !== undefined && input_tokens > 0) this.size = USUAL_WINDOW;
    return (this.size = Math.max(this.size, windowHolding(input_tokens)));
  }
}
