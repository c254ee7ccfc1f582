// A comparison's verdict in words, alike in the terminal, Markdown and JUnit.
import { formatCount } from "../../../text/format.js";
import type { CompareResult } from "../result.js";
import { formatAmount, formatDifference, formatEstimate, withUnit } from "../../../study/format.js";
import type { MetricComparison, MetricComparisons } from "./judge.js";
import { METRIC_NAMES, METRICS, type MetricName } from "../../../study/metrics.js";
import { byUrgency } from "./most-different-seeds.js";

const OVERALL = "all scenarios";

/** One metric in one scenario, or over all of them. */
export interface Finding extends MetricComparison {
  place: string;
  metric: MetricName;
}

export function findingsOf({ overall, scenarios }: CompareResult): Finding[] {
  const findings = (place: string, metrics: MetricComparisons): Finding[] =>
    METRIC_NAMES.flatMap((metric) => (metrics[metric] ? { place, metric, ...metrics[metric] } : []));
  return [...scenarios.flatMap(({ scenario, metrics }) => findings(scenario, metrics)), ...findings(OVERALL, overall)];
}

/** Those worth a row of their own: all that moved or did not pass. */
export function notableFindings(result: CompareResult): Finding[] {
  return findingsOf(result).filter(({ verdict, change }) => verdict !== "pass" || change !== "none");
}

/** What follows the word PASS, FAIL or INCONCLUSIVE. */
export function explainVerdict(result: CompareResult): string {
  const findings = findingsOf(result);
  const deciding = findings.filter(({ verdict }) => verdict === result.verdict).sort(byUrgency);
  const [first] = deciding;
  if (result.verdict === "pass" || first === undefined) return "the candidate is within every margin";
  const more = deciding.length > 1 ? `, and ${formatCount(deciding.length - 1, "more figure")}` : "";
  const what = `${METRICS[first.metric].label} in ${first.place}${more}`;
  if (result.verdict === "fail") return `over the margin: ${what}`;
  return `${formatCount(result.seeds, "seed")} cannot settle ${what}`;
}

export function describeFinding(finding: Finding): string {
  const { label, unit, worse } = METRICS[finding.metric];
  const [from, to] = [finding.baseline, finding.candidate].map((value) => formatAmount(value, unit));
  const difference = formatEstimate(finding.difference, unit, formatDifference);
  const margin = formatDifference(worse * finding.margin, unit);
  return `${withUnit(label, unit)} went from ${from} to ${to}, a difference of ${difference}; the margin is ${margin}`;
}

/** The columns of a table of findings. */
export const FINDING_HEAD = ["scenario", "metric", "baseline", "candidate", "difference (95%)", "margin", "verdict"];

export function findingRow(finding: Finding): string[] {
  const { label, unit, worse } = METRICS[finding.metric];
  const moved = finding.verdict === "pass" && finding.change !== "none";
  return [
    finding.place,
    label,
    formatAmount(finding.baseline, unit),
    formatAmount(finding.candidate, unit),
    formatEstimate(finding.difference, unit, formatDifference),
    formatDifference(worse * finding.margin, unit),
    finding.verdict + (passedOnEstimate(finding) ? "*" : "") + (moved ? `, ${finding.change}` : ""),
  ];
}

function passedOnEstimate({ verdict, worsening_bound, margin }: Finding): boolean {
  return verdict === "pass" && (worsening_bound ?? Infinity) > margin;
}

/** What goes under a table of these findings. */
export function notesOn(findings: readonly Finding[]): string[] {
  const perRun = findings.some(({ metric }) => metric === "broken_trajectories") ? " and broken trajectories" : "";
  const units = `Times are simulated. False alarms are per agent-day, and manual takeovers${perRun} per run.`;
  const star = "* By its estimate. This metric's bound is judged on healthy, or over all scenarios.";
  return findings.some(passedOnEstimate) ? [units, star] : [units];
}

/** One seed for each of the scenarios that most need a look. */
export function seedsToLookAt(
  { scenarios }: CompareResult,
  count: number,
): { description: string; commands: string[] }[] {
  return scenarios
    .flatMap(({ scenario, metrics, most_different_seeds: [found] }) =>
      found === undefined ? [] : { scenario, found, comparison: metrics[found.metric] as MetricComparison },
    )
    .sort((one, other) => byUrgency(one.comparison, other.comparison))
    .slice(0, count)
    .map(({ scenario, found }) => {
      const { label, unit } = METRICS[found.metric];
      const [from, to] = [found.baseline, found.candidate].map((value) => formatAmount(value, unit));
      return {
        description: `${scenario}, seed ${found.seed}: ${withUnit(label, unit)} ${from} -> ${to}`,
        commands: [found.baseline_command, found.candidate_command],
      };
    });
}

export function nameSides({ baseline, candidate }: Pick<CompareResult, "baseline" | "candidate">): [string, string] {
  const name = ({ watchdog, fleet }: CompareResult["baseline"]): string => `watchdog ${watchdog} on fleet ${fleet}`;
  return [name(baseline), name(candidate)];
}
