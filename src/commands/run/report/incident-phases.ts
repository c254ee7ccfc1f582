import type { ReportedIncident } from "./report-data.js";

export interface IncidentPhase {
  name: "detecting" | "remedying" | "resuming";
  /** Whole seconds, rounded so that the phases add up to the rounded total. */
  length_s: number;
  /** Set if the phase had no alert or did not finish. */
  remark?: string;
}

/** From the onset to the first alert, from there until the cause is gone, and from there to useful work. */
export function splitIntoPhases(
  { result, onsetAt, cure }: ReportedIncident,
  horizon_s: number,
  until: number,
): IncidentPhase[] {
  if (result === undefined || onsetAt === undefined) return [];
  const total_s = result.recover_s ?? Math.min(horizon_s, until - onsetAt);
  const cured_s = cure === undefined ? Infinity : cure.t - onsetAt;
  const detected_s = result.detect_s ?? cured_s;
  const ends_s = [detected_s, Math.max(detected_s, cured_s), result.recover_s ?? Infinity];
  const phases: IncidentPhase[] = [];
  let from_s = 0;
  for (const [position, name] of (["detecting", "remedying", "resuming"] as const).entries()) {
    // A recovery is rounded to the millisecond, and a cure at the same moment is not.
    const end_s = Math.min(ends_s[position] as number, result.recover_s ?? Infinity);
    const phase: IncidentPhase = { name, length_s: Math.round(Math.min(end_s, total_s)) - from_s };
    if (name === "detecting" && result.detect_s === null) phase.remark = "no alert";
    else if (end_s > total_s) phase.remark = "unfinished";
    phases.push(phase);
    from_s += phase.length_s;
    if (end_s > total_s) break;
  }
  return phases;
}
