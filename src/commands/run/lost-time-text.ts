// What healthy agents lost to remedies and responders, in words.
import type { LostTime } from "../../protocol/result.js";
import { sum } from "../../score/statistics/tally.js";
import { formatClock, formatCount, formatRoundedDuration } from "../../text/format.js";

export const LOST_TIME_TITLE = "Time that healthy agents lost";
export const LOST_TIME_COLUMNS = ["When", "Agent", "Cause", "By", "Lost"];

export function lostTimeRow({ t, agent, action, by, name = by, lost_s }: LostTime): string[] {
  return [formatClock(t), agent, action, name, formatRoundedDuration(lost_s)];
}

export function formatTotalLostTime(entries: readonly LostTime[]): string {
  return formatRoundedDuration(sum(entries, ({ lost_s }) => lost_s));
}

/** Such as `12m 5s, to restart on cto at 31:10 by watchdog`. There must be an entry. */
export function describeLostTime(entries: readonly LostTime[]): string {
  const [when, agent, action, by, lost] = lostTimeRow(
    entries.reduce((most, one) => (one.lost_s > most.lost_s ? one : most)),
  );
  const cause = `${action} on ${agent} at ${when}, by ${by}`;
  if (entries.length === 1) return `${lost} to ${cause}`;
  return `${formatTotalLostTime(entries)} to ${formatCount(entries.length, "action")} on healthy agents\nThe most, ${lost}, to ${cause}`;
}
