import { isDeepStrictEqual } from "node:util";
import type { Inputs } from "../protocol/inputs.js";
import type { RecordEvent, RecordHeader } from "../protocol/record.js";
import type { RunResult } from "../protocol/result.js";
import { Scorer } from "../score/scorer.js";
import type { Watchdog, WatchdogOutput } from "../watchdog/watchdog.js";
import { alarmEventOf } from "./response-router.js";

/**
 * True if the two differ only in their watchdogs, and neither has a user's detector. Such a detector may keep state
 * between runs or change the events that it is given, so it gets every run to itself.
 */
export function canShadow(one: Inputs, other: Inputs): boolean {
  return (
    [one, other].every(({ watchdog }) => Object.keys(watchdog.detectors).length === 0) &&
    isDeepStrictEqual([one.scenario, one.fleet], [other.scenario, other.fleet])
  );
}

/**
 * A second watchdog in shadow mode: it reads another's run, and its remedies are not sent. Only remedies reach the
 * fleet. So as long as the two ask for the same ones, this is also the run that the shadow would have had on its own.
 */
export class ShadowWatchdog {
  /** Dropped at the first remedy that differs. */
  private scorer: Scorer | undefined;

  constructor(readonly inputs: Inputs) {}

  onHeader(header: RecordHeader): void {
    this.scorer = new Scorer({ ...header, watchdog: this.inputs.watchdog });
  }

  onEvent(event: RecordEvent): void {
    if (event.type !== "alarm" || event.by !== "watchdog") this.scorer?.add(event);
  }

  /** Returns `active`, with each of its ticks shown to `shadow` too. Without users' detectors, both answer at once. */
  follow(active: Watchdog, shadow: Watchdog): Watchdog {
    return (tick) => {
      const output = active(tick) as WatchdogOutput;
      if (this.scorer === undefined) return output;
      const { alarms, remedies } = shadow(tick) as WatchdogOutput;
      for (const alarm of alarms) this.scorer.add(alarmEventOf(alarm, tick.t));
      if (remedies.length + output.remedies.length > 0 && JSON.stringify(remedies) !== JSON.stringify(output.remedies))
        this.scorer = undefined;
      return output;
    };
  }

  /** Undefined if its remedies differed, so that it needs a run of its own. */
  result(): RunResult | undefined {
    return this.scorer?.result();
  }
}
