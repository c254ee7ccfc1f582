// The figures of history. It is played once, so its incidents and files are the samples, where a simulation has seeds.
import { ALERT_GAP_S } from "../../protocol/alarm.js";
import type { Period } from "../../protocol/recorded-scenario.js";
import { spanOf } from "../../score/recorded/periods.js";
import { inferRate, inferShare } from "../../score/statistics/counts.js";
import {
  clampBounds,
  type Estimate,
  type Inference,
  NO_INFERENCE,
  toEstimate,
} from "../../score/statistics/estimate.js";
import { inferMeanTime } from "../../score/statistics/means.js";
import { inferQuantile } from "../../score/statistics/quantiles.js";
import { confusionMatrixOf, type HistoryMeasurement, type LabelledIncident, type Measurement } from "../measurement.js";
import type { HistorySummary, RunSummary } from "../run-summary.js";
import { DAY_S } from "../run-tallies.js";

export type RecordedMeasurement = Measurement & { history: HistoryMeasurement };

const historyOf = ({ history }: RunSummary): HistorySummary => history as HistorySummary;

export function labelledIncidents(run: RunSummary): LabelledIncident[] {
  return run.incidents.map(({ fault, detect_s, diagnosed, diagnoses }, position) => ({
    fault,
    detect_s,
    diagnosed,
    diagnoses,
    label: historyOf(run).labels[position] as Period,
  }));
}

/** The last moment at which an alarm still finds the incident. */
function latestDetection_s({ label }: LabelledIncident): number {
  const { from, to } = spanOf(label);
  return to - from + ALERT_GAP_S;
}

/** A miss stays in the average, and never counts as quicker than a detection. */
const detectionTime_s = (incident: LabelledIncident): number => incident.detect_s ?? latestDetection_s(incident);

export function measureDetection(
  incidents: readonly LabelledIncident[],
): Pick<Measurement, "detected_share" | "diagnosed_share" | "mttd_s" | "detect_median_s" | "detect_p95_s"> {
  const share = (holds: (incident: LabelledIncident) => boolean): Estimate =>
    toEstimate(inferShare(incidents.map((incident) => ({ amount: Number(holds(incident)), base: 1 }))));
  const time = (inference: Inference): Estimate => toEstimate(clampBounds(0, Infinity, inference));
  const times = incidents.map(detectionTime_s);
  const longest_s = Math.max(0, ...incidents.map(latestDetection_s));
  const quantile = (level: number): Estimate =>
    time(
      inferQuantile(
        times.map((one) => [one]),
        level,
      ),
    );
  return {
    detected_share: share(({ detect_s }) => detect_s !== null),
    diagnosed_share: share(({ diagnosed }) => diagnosed),
    mttd_s: time(
      inferMeanTime(
        times.map((amount) => ({ amount, base: 1 })),
        longest_s,
      ),
    ),
    detect_median_s: quantile(0.5),
    detect_p95_s: quantile(0.95),
  };
}

/** Per agent-day of healthy work. The interval widens when the episodes crowd into a few files. */
export function inferFalseEpisodeRate(runs: readonly RunSummary[]): Inference {
  const files = runs.flatMap((run) => historyOf(run).files);
  return inferRate(files.map(({ false_alarms, healthy_s }) => ({ amount: false_alarms, base: healthy_s / DAY_S })));
}

/** What only a simulation can give, such as recovery and cost, is null. */
export function measureHistory(run: RunSummary, command: string): RecordedMeasurement {
  const incidents = labelledIncidents(run);
  const { false_episodes, warnings } = historyOf(run);
  const none = toEstimate(NO_INFERENCE);
  return {
    runs: 1,
    outcomes: { recovered: 0, open: 0, "no-effect": 0, "not-injected": 0, recorded: incidents.length },
    ...measureDetection(incidents),
    recovered_share: none,
    mttr_s: none,
    recover_median_s: none,
    recover_p95_s: none,
    false_alarms_per_agent_day: toEstimate(inferFalseEpisodeRate([run])),
    false_alarms_by_source: run.false_alarms_by_source,
    manual_takeovers: none,
    useful_work: none,
    wasted_tokens: none,
    cost_usd: none,
    tasks_lost: none,
    failed_share: { ...none, value: Number(run.verdict === "fail") },
    confusion: confusionMatrixOf(run.incidents),
    recovered_over_time: { step_s: 0, shares: [] },
    worst_seeds: [],
    history: { incidents, false_episodes, healthy_agent_s: run.healthy_agent_s, warnings, command },
  };
}
