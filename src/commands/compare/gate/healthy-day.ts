// The gate's check of `healthy-day`. Its few seeds can show that a candidate is much noisier, but never that it is
// within the margin. So it can only fail a candidate, and `healthy` has to show the rest.
import jStat from "jstat";
import { roundFigure, toEstimate, type Estimate, type Inference } from "../../../score/statistics/estimate.js";
import { ratio, sum, total, type Tally } from "../../../score/statistics/tally.js";
import { marginFor, METRICS, type Margins } from "../../../study/metrics.js";
import type { Pair } from "../paired-runs.js";

/** The variance of a day's false alarms, as a multiple of their count. So few seeds cannot estimate it. */
const ASSUMED_DISPERSION = 3;
/** This test is outside Holm's adjustment, so it must add next to nothing to the gate's error rate. */
const LEVEL = 0.005;

interface DayComparison extends Record<"baseline" | "candidate" | "worsening_bound", number | null> {
  difference: Estimate;
  margin: number;
  verdict: "pass" | "fail";
  judged_by: "lower_bound";
  change: "better" | "worse" | "none";
}

export function judgeHealthyDay(pair: Pair, margins: Margins): { false_alarms_per_agent_day: DayComparison } {
  const { figure } = METRICS.false_alarms_per_agent_day;
  const [before, after] = [pair.baseline.map(figure), pair.candidate.map(figure)];
  const difference = inferDifference(before, after);
  const margin = marginFor(margins.false_alarms_per_agent_day, ratio(before));
  const [least, most] = [difference.bound(LEVEL), difference.bound(1 - LEVEL)];
  return {
    false_alarms_per_agent_day: {
      baseline: roundFigure(ratio(before)),
      candidate: roundFigure(ratio(after)),
      difference: toEstimate(difference),
      margin: roundFigure(margin) ?? margin,
      verdict: least > margin ? "fail" : "pass",
      worsening_bound: roundFigure(difference.bound(0.95)),
      judged_by: "lower_bound",
      change: least > 0 ? "worse" : most < 0 ? "better" : "none",
    },
  };
}

/** Takes the sides to be unrelated, which errs on the wide side: once a remedy differs, the rest of the day does. */
function inferDifference(before: readonly Tally[], after: readonly Tally[]): Inference {
  const variance = sum([total(before), total(after)], ({ amount, base }) => Math.max(1, amount) / base ** 2);
  const value = ratio(after) - ratio(before);
  return { value, bound: (level) => jStat.normal.inv(level, value, Math.sqrt(ASSUMED_DISPERSION * variance)) };
}
