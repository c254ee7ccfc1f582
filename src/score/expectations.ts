// Checks a run against its scenario's `expect`, which gives the run's verdict.
import type { Expectations, ScenarioFault } from "../protocol/inputs.js";
import type { IncidentResult, Verdict } from "../protocol/result.js";
import { formatDuration } from "../text/format.js";

export interface ExpectationFinding {
  verdict: Exclude<Verdict, "pass">;
  sentence: string;
}

export function checkExpectations(
  scenario: { faults: readonly Pick<ScenarioFault, "expect" | "removed">[]; expect: Expectations },
  incidents: { entry: number; result: IncidentResult; subject?: string }[],
  falseAlarms: number,
  trajectoryFindings: ExpectationFinding[] = [],
): { verdict: Verdict; unmet: string[] } {
  const findings = incidents.flatMap(({ entry, result, subject = `${result.fault} on ${result.agent}` }) => {
    if (scenario.faults[entry]?.removed && result.outcome === "not-injected") return [];
    const { detect_within, recover_within } = { ...scenario.expect, ...scenario.faults[entry]?.expect };
    return checkIncident(result, subject, detect_within, recover_within);
  });
  const allowed = scenario.expect.false_alarms;
  if (allowed !== undefined && falseAlarms > allowed) {
    const counted = falseAlarms === 1 ? "was 1 false alarm" : `were ${falseAlarms} false alarms`;
    findings.push({ verdict: "fail", sentence: `There ${counted}, and at most ${allowed} may be.` });
  }
  findings.push(...trajectoryFindings);
  const verdict = findings.some((finding) => finding.verdict === "fail") ? "fail" : (findings[0]?.verdict ?? "pass");
  return { verdict, unmet: findings.map(({ sentence }) => sentence) };
}

function checkIncident(
  incident: IncidentResult,
  subject: string,
  detect_s?: number,
  recover_s?: number,
): ExpectationFinding[] {
  if (incident.outcome === "no-effect" || (detect_s === undefined && recover_s === undefined)) return [];
  if (incident.outcome === "not-injected") {
    return [{ verdict: "inconclusive", sentence: `${subject} was never injected: its opportunity did not come.` }];
  }
  const checkLimit = (verb: string, took_s: number | null, limit_s?: number): ExpectationFinding[] => {
    if (limit_s === undefined || (took_s !== null && took_s <= limit_s)) return [];
    // A miss by a fraction of a second must not read as if it were on the limit.
    const formatTime = (time_s: number): string =>
      formatDuration(Math.round(time_s) > limit_s ? Math.round(time_s) : time_s);
    const what = took_s === null ? `not ${verb}` : `${verb} after ${formatTime(took_s)}`;
    return [{ verdict: "fail", sentence: `${subject} was ${what}; expected within ${formatDuration(limit_s)}.` }];
  };
  // If a defence ends the incident within the detection limit, the watchdog has nothing left to detect.
  const endedByDefence = incident.recovered_by === "defence" && (incident.recover_s ?? Infinity) <= (detect_s ?? 0);
  return [
    ...(endedByDefence ? [] : checkLimit("detected", incident.detect_s, detect_s)),
    ...checkLimit("recovered", incident.recover_s, recover_s),
  ];
}
