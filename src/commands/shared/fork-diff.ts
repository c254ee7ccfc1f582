// What a fork changed in a run's inputs, as replay prints it and the fork's report shows it.
import { type Change, changesBetween } from "../../config/diff.js";
import { comparableFleet } from "../../config/fleet/comparable-fleet.js";
import type { Fork } from "../../protocol/record.js";
import { behaveAlike } from "../../run/start-watchdogs.js";
import { formatChange } from "../../study/format.js";

const MAX_VALUE_LENGTH = 60;

const asStored = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

/** Names and descriptions are left out, and another watchdog is one change. */
export function changesOf(before: Fork["before"], after: Fork["before"], otherWatchdog: boolean): Change[] {
  const comparable = (inputs: Fork["before"], kind: keyof Fork["before"]): object =>
    asStored(kind === "fleet" ? comparableFleet(inputs.fleet) : inputs[kind]);
  const within = (kind: keyof Fork["before"]): Change[] =>
    changesBetween(comparable(before, kind), comparable(after, kind), [kind]).filter(
      ({ path }) => !/^\w+\.(name|description)$/.test(path),
    );
  const [from, to] = [before.watchdog.name, after.watchdog.name];
  const replaced = otherWatchdog && from !== to && !behaveAlike(before.watchdog, after.watchdog);
  return [
    ...within("scenario"),
    ...within("fleet"),
    ...(replaced ? [{ path: "watchdog", from, to }] : within("watchdog")),
  ];
}

/** A removed fault stays in its list with `removed: true`, which would read as an addition. */
export function formatForkChange(change: Change): string {
  return formatChange(change, MAX_VALUE_LENGTH).replace(/\.removed: added true$/, ": removed");
}
