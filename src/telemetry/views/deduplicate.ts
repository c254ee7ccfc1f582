import { isDeepStrictEqual } from "node:util";
import type { StepEvent, Telemetry } from "../../protocol/telemetry.js";

/** A regular event that comes this many periods after the one before shows that one went missing. */
export const MISSING_AFTER = 1.5;
/** Copies are looked for among this many events of the same moment. */
const MOST_AT_ONCE = 64;

/** One agent's events of one type, which may come twice and out of order. */
export class Feed {
  private newest = -Infinity;
  /** Its first `count` are the events of the newest moment. It is reused, to spare an array for each event. */
  private readonly atNewest: Telemetry[] = [];
  private count = 0;

  /** False for a copy, and for an event that a newer one has overtaken. */
  admits(event: Telemetry, t: number): boolean {
    if (t < this.newest) return false;
    if (t > this.newest) {
      this.newest = t;
      this.count = 0;
    }
    for (let at = 0; at < this.count; at++) if (same(this.atNewest[at] as Telemetry, event)) return false;
    if (this.count < MOST_AT_ONCE) this.atNewest[this.count++] = event;
    return true;
  }
}

/** A turn and its calls share a moment, and their ids spare the deep comparison. */
function same(one: Telemetry, other: Telemetry): boolean {
  return (one as StepEvent).call_id === (other as StepEvent).call_id && isDeepStrictEqual(one, other);
}
