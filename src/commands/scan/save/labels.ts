// Sorts episodes into a scenario's incidents and the rest, by comparing the copy's with the original's.
import type { HistoryEpisode } from "../../../protocol/history.js";
import { STATUS_EVERY_S } from "../../../protocol/telemetry.js";
import { endOf, startOf } from "../episodes.js";
import { overlaps, type TimeSpan } from "./time-window.js";

/** An episode, from its onset to its last alarm. */
export interface Label extends TimeSpan {
  /** Its short name. */
  file: string;
  agent: string;
  diagnosis: string;
  firstAlarm: number;
}

export interface Labels {
  incidents: Label[];
  /** Episodes that the copy has too, though they lie outside the window. */
  outside: Label[];
  /** Episodes of the window that the copy does not give, and episodes that only the copy gives. */
  lost: Label[];
  invented: Label[];
}

export function toLabel(episode: HistoryEpisode, file: string, onset: number): Label {
  const { agent, diagnosis } = episode;
  const [from, firstAlarm] = [Math.floor(onset), startOf(episode)];
  return { file, agent, diagnosis, from, to: Math.max(from + 1, endOf(episode)), firstAlarm };
}

const isAlike = (one: Label, other: Label): boolean =>
  one.file === other.file && one.agent === other.agent && one.diagnosis === other.diagnosis && overlaps(one, other);

/** `wanted` are those of `originals` that lie in the window. */
export function compareEpisodes(originals: Label[], wanted: Label[], copied: Label[]): Labels {
  const unclaimed = new Set(copied);
  const [found, lost] = [[] as Label[], [] as Label[]];
  for (const label of wanted) {
    // A copy that starts mid-session may send `status` in another rhythm.
    const match = [...unclaimed].find(
      (other) =>
        isAlike({ ...label, to: label.to + STATUS_EVERY_S }, other) &&
        Math.abs(other.firstAlarm - label.firstAlarm) <= STATUS_EVERY_S,
    );
    if (match === undefined) lost.push(label);
    else found.push({ ...label, firstAlarm: match.firstAlarm, to: Math.max(label.to, match.to) });
    if (match !== undefined) unclaimed.delete(match);
  }
  const others = originals.filter((label) => !wanted.includes(label));
  return {
    incidents: mergeOverlapping(found),
    outside: [...unclaimed].filter((one) => others.some((label) => isAlike(label, one))),
    invented: [...unclaimed].filter((one) => !others.some((label) => isAlike(label, one))),
    lost,
  };
}

/** Episodes that go back to the same trouble are one incident. */
function mergeOverlapping(labels: Label[]): Label[] {
  const merged: Label[] = [];
  for (const label of labels.toSorted((a, b) => a.from - b.from)) {
    const earlier = merged.findLast((other) => isAlike(other, label));
    if (earlier === undefined) merged.push(label);
    else
      [earlier.to, earlier.firstAlarm] = [
        Math.max(earlier.to, label.to),
        Math.min(earlier.firstAlarm, label.firstAlarm),
      ];
  }
  return merged;
}

export const formatTime = (seconds: number): string => new Date(seconds * 1000).toISOString().replace(".000Z", "Z");

export function describeDifferences({ lost, invented }: Labels): string[] {
  const name = ({ diagnosis, firstAlarm, file }: Label): string =>
    `${diagnosis} at ${formatTime(firstAlarm)} in ${file}`;
  const cause = "It may depend on text that the copy lacks.";
  return [
    ...lost.map((label) => `The copy does not give ${name(label)}, so that is no incident. ${cause}`),
    ...invented.map((label) => `Only the copy gives ${name(label)}, so that time is ignored. ${cause}`),
  ];
}
