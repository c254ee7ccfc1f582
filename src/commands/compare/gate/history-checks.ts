// The gate on a recorded scenario. Both sides saw the very same history, so a difference is a fact and needs no seeds.
import type { HistoryEpisode } from "../../../protocol/history.js";
import { overlaps, spanOf } from "../../../score/recorded/periods.js";
import { describeIncident } from "../../../score/recorded/recorded-result.js";
import { roundFigure } from "../../../score/statistics/estimate.js";
import { formatAmount } from "../../../study/format.js";
import type { HistoryMeasurement, LabelledIncident } from "../../../study/measurement.js";
import { type Margin, marginFor, type Margins } from "../../../study/metrics.js";
import type { RecordedMeasurement } from "../../../study/recorded/measurement.js";
import { DAY_S } from "../../../study/run-tallies.js";
import { formatCount, formatRoundedDuration } from "../../../text/format.js";
import { describeDetection, describeEpisode } from "../../shared/history/wording.js";
import type { MetricComparison, MetricComparisons } from "./verdicts.js";

const MAX_EPISODES_NAMED = 3;

/** One incident on both sides, or all the false episodes. */
export interface HistoryCheck {
  subject: string;
  /** What each side did, in a few words. */
  baseline: string;
  candidate: string;
  verdict: "pass" | "fail";
  change: MetricComparison["change"];
  /** Why it failed. */
  cause?: "missed" | "misnamed" | "later" | "added";
  /** A sentence that names the incident or the episodes. */
  message: string;
}

export interface HistoryComparison {
  /** One for each incident, in the scenario's order, and a last one for the false episodes. */
  checks: HistoryCheck[];
  /** The false episodes that only the candidate raised, and those that only the baseline did. */
  added: HistoryEpisode[];
  removed: HistoryEpisode[];
}

export function judgeHistory(
  baseline: RecordedMeasurement,
  candidate: RecordedMeasurement,
  margins: Margins,
): { verdict: HistoryCheck["verdict"]; metrics: MetricComparisons; history: HistoryComparison } {
  const [before, after] = [baseline.history, candidate.history];
  const added = episodesOnlyIn(after, before);
  const checks = [
    ...before.incidents.map((incident, position) =>
      checkIncident(incident, after.incidents[position] as LabelledIncident, margins.mttd_s),
    ),
    checkFalseEpisodes(before, after, added, margins.false_alarms_per_agent_day),
  ];
  const metric = (
    valueOf: (side: RecordedMeasurement) => number | null,
    margin: Margin,
    cause: HistoryCheck["cause"],
  ): MetricComparison =>
    exactComparison(
      valueOf(baseline),
      valueOf(candidate),
      margin,
      checks.some((check) => check.cause === cause),
    );
  const metrics = {
    ...(before.incidents.length > 0 && {
      mttd_s: metric(({ mttd_s }) => mttd_s.value, margins.mttd_s, "later"),
      new_misses: metric(
        ({ detected_share }) => roundFigure(1 - (detected_share.value ?? 0)),
        { amount: 0, of_baseline: 0 },
        "missed",
      ),
      wrong_diagnoses: metric(
        ({ diagnosed_share }) => roundFigure(1 - (diagnosed_share.value ?? 0)),
        { amount: 0, of_baseline: 0 },
        "misnamed",
      ),
    }),
    false_alarms_per_agent_day: metric(
      (side) => side.false_alarms_per_agent_day.value,
      margins.false_alarms_per_agent_day,
      "added",
    ),
  };
  const verdict = checks.some((check) => check.verdict === "fail") ? "fail" : "pass";
  return { verdict, metrics, history: { checks, added, removed: episodesOnlyIn(before, after) } };
}

function checkIncident(before: LabelledIncident, after: LabelledIncident, margin: Margin): HistoryCheck {
  const [subject, baseline, candidate] = [
    describeIncident(before),
    describeDetection(before),
    describeDetection(after),
  ];
  const check = (change: HistoryCheck["change"], cause?: HistoryCheck["cause"], remark = ""): HistoryCheck => ({
    subject,
    baseline,
    candidate,
    verdict: cause ? "fail" : "pass",
    change,
    ...(cause && { cause }),
    message: `${subject} was ${baseline} by the baseline, and is ${candidate} by the candidate${remark}`,
  });
  if (before.detect_s === null) return check(after.detect_s === null ? "none" : "better");
  if (after.detect_s === null) return check("worse", "missed");
  if (before.diagnosed && !after.diagnosed) return check("worse", "misnamed");
  const [later_s, allowed_s] = [roundFigure(after.detect_s - before.detect_s) ?? 0, marginFor(margin, before.detect_s)];
  if (later_s > allowed_s) return check("worse", "later", `; the margin is ${formatRoundedDuration(allowed_s)}`);
  if (after.diagnosed && !before.diagnosed) return check("better");
  return check(later_s === 0 ? "none" : later_s > 0 ? "worse" : "better");
}

function checkFalseEpisodes(
  before: HistoryMeasurement,
  after: HistoryMeasurement,
  added: readonly HistoryEpisode[],
  { amount, of_baseline }: Margin,
): HistoryCheck {
  const [from, to] = [before.false_episodes.length, after.false_episodes.length];
  const margin = marginFor({ amount: (amount * before.healthy_agent_s) / DAY_S, of_baseline }, from);
  const allowed = Math.floor(roundFigure(margin) ?? 0);
  const failed = to - from > allowed;
  const named = added.slice(0, MAX_EPISODES_NAMED).map(describeEpisode);
  if (added.length > named.length) named.push(`and ${added.length - named.length} more`);
  const work = `${formatAmount(before.healthy_agent_s, "seconds")} of healthy work`;
  return {
    subject: "false episodes",
    baseline: `${from}`,
    candidate: `${to}`,
    verdict: failed ? "fail" : "pass",
    change: to === from ? "none" : to > from ? "worse" : "better",
    ...(failed && { cause: "added" }),
    message:
      `false episodes went from ${from} to ${to}, and in ${work} the margin allows ${formatCount(allowed, "more episode")}` +
      (named.length > 0 ? `. New: ${named.join("; ")}` : ""),
  };
}

/** Each episode of the other side accounts for one at most, so an episode that was split in two shows as one added. */
function episodesOnlyIn(side: HistoryMeasurement, other: HistoryMeasurement): HistoryEpisode[] {
  const unpaired = [...other.false_episodes];
  return side.false_episodes.filter((episode) => {
    const twin = unpaired.findIndex(
      (one) =>
        one.file === episode.file &&
        one.agent === episode.agent &&
        one.diagnosis === episode.diagnosis &&
        overlaps(spanOf(one), spanOf(episode)),
    );
    if (twin >= 0) unpaired.splice(twin, 1);
    return twin < 0;
  });
}

/** A metric in the form that a simulated scenario's has. Its verdict is that of the checks, and not of its mean. */
function exactComparison(
  baseline: number | null,
  candidate: number | null,
  margin: Margin,
  failed: boolean,
): MetricComparison {
  const value = roundFigure((candidate ?? NaN) - (baseline ?? NaN));
  return {
    baseline,
    candidate,
    difference: { value, low: value, high: value },
    margin: roundFigure(marginFor(margin, baseline ?? 0)) ?? 0,
    verdict: failed ? "fail" : "pass",
    worsening_bound: value,
    judged_by: "estimate",
    change: !value ? "none" : value > 0 ? "worse" : "better",
  };
}
