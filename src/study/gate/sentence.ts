import { counted, formatDifference, listed, withUnit } from "../output/format.js";
import type { MetricComparisons } from "./judge.js";
import { METRIC_NAMES, METRICS } from "./metrics.js";

interface Judged {
  overall: MetricComparisons;
  scenarios: readonly { scenario: string; metrics: MetricComparisons }[];
}

/** What got better and what got worse, as far as the adjusted tests show it. */
export function describeChanges(judged: Judged): string {
  const [better, worse] = [moved(judged, "better"), moved(judged, "worse")];
  if (better.length + worse.length === 0) return "Nothing got measurably better or worse.";
  return `Better: ${listed(better) || "nothing"}; worse: ${listed(worse) || "nothing"}.`;
}

function moved({ overall, scenarios }: Judged, change: "better" | "worse"): string[] {
  return METRIC_NAMES.flatMap((name) => {
    const { label, unit } = METRICS[name];
    const size = (value: number): string => withUnit(formatDifference(value, unit), unit);
    const places = scenarios.flatMap(({ scenario, metrics }) =>
      metrics[name]?.change === change ? { scenario, value: metrics[name].difference.value ?? 0 } : [],
    );
    const [largest] = places.sort((one, other) => Math.abs(other.value) - Math.abs(one.value));
    if (largest === undefined) {
      return overall[name]?.change === change ? `${label} overall (${size(overall[name].difference.value ?? 0)})` : [];
    }
    if (places.length === 1) return `${label} in ${largest.scenario} (${size(largest.value)})`;
    return `${label} in ${counted(places.length, "scenario")} (up to ${size(largest.value)})`;
  });
}
