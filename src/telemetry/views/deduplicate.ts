import { isDeepStrictEqual } from "node:util";
import type { StepEvent, Telemetry } from "../../protocol/telemetry.js";

/** A regular event that comes this many periods after the one before shows that one went missing. */
export const MISSING_AFTER_PERIODS = 1.5;
/** Copies are looked for among this many events of the same moment. */
const MAX_SIMULTANEOUS_EVENTS = 64;

/** One agent's events of one type, which may come twice and out of order. */
export class Deduplicator {
  private newestAt = -Infinity;
  /** Its first `count` are the events of the newest moment. It is reused, to spare an array for each event. */
  private readonly newestEvents: Telemetry[] = [];
  private count = 0;

  /** False for a copy, and for an event that a newer one has overtaken. */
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

/** A turn and its calls share a moment, and their ids spare the deep comparison. */
function isDuplicate(one: Telemetry, other: Telemetry): boolean {
  return (one as StepEvent).call_id === (other as StepEvent).call_id && isDeepStrictEqual(one, other);
}
