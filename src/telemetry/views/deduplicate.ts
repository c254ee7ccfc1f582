import { isDeepStrictEqual } from "node:util";
import type { StepEvent, Telemetry } from "../../protocol/telemetry.js";

/** If a periodic event comes more than this many periods after the previous one, an event between them was lost. */
export const MISSING_AFTER_PERIODS = 1.5;
/** Duplicates are looked for among at most this many events with the same timestamp. */
const MAX_SIMULTANEOUS_EVENTS = 64;

/** Filters one agent's events of one type, which may arrive twice or out of order. */
export class Deduplicator {
  private newestAt = -Infinity;
  /**
   * The first `count` items are the events at `newestAt`. The array is reused to avoid an allocation for each event.
   */
  private readonly newestEvents: Telemetry[] = [];
  private count = 0;

  /** Returns false for a duplicate, and for an event that is older than the newest seen. */
  accept(event: Telemetry, t: number): boolean {
    if (t < this.newestAt) return false;
    if (t > this.newestAt) {
      this.newestAt = t;
      this.count = 0;
    }
    for (let index = 0; index < this.count; index++)
      if (isDuplicate(this.newestEvents[index] as Telemetry, event)) return false;
    if (this.count < MAX_SIMULTANEOUS_EVENTS) this.newestEvents[this.count++] = event;
    return true;
  }
}

/** A turn and its calls share a timestamp, so comparing call ids first avoids most deep comparisons. */
function isDuplicate(one: Telemetry, other: Telemetry): boolean {
  return (one as StepEvent).call_id === (other as StepEvent).call_id && isDeepStrictEqual(one, other);
}
