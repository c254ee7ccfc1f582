// A scenario that has `history` in place of `faults`, as checked values, and what its run adds to a result.
import type { HistoryAlert, HistoryEpisode } from "./history.js";
import type { Expectations } from "./inputs.js";

/** A span of time in a history. Without `file` or `agent`, it covers all of them. */
export interface Period {
  /** A part of a path. */
  file?: string;
  agent?: string;
  /** ISO 8601, in UTC. */
  from: string;
  to: string;
}

/** An entry of `incidents` or `ignore`. */
export interface Label extends Period {
  /** Never stored, since it depends on where the files are. */
  local: {
    /** The file, line and key at which the label was written. */
    place: string;
    /** The files that `file` selects. */
    paths?: string[];
  };
}

export interface IncidentLabel extends Label {
  /** A diagnosis, or `unknown`. */
  fault: string;
  expect: Pick<Expectations, "detect_within">;
}

export interface RecordedScenario {
  name: string;
  description: string;
  /** As written. */
  history: string[];
  context_window?: number;
  incidents: IncidentLabel[];
  ignore: Label[];
  expect: Pick<Expectations, "detect_within" | "false_alarms">;
}

/** An episode, and what it counts as. `reason` and `steps` are those of its first alert. */
export interface ScoredEpisode extends HistoryEpisode, Pick<HistoryAlert, "reason" | "steps"> {
  /** The rules, tripwires and detectors that raised its alarms, in order. */
  sources: string[];
  classification: "matched" | "ignored" | "false";
  /** The incidents that it found, as positions in the result's `incidents`. */
  incidents: number[];
  /** The incidents that it overlaps and did not find, because it began too long before them. */
  too_early_for?: number[];
}
