import { formatCount, formatList } from "../../../text/format.js";
import type { Effects } from "../effects.js";
import { formatDifference, withUnit } from "../../../study/format.js";
import type { MetricComparisons } from "./judge.js";
import { METRIC_NAMES, METRICS } from "../../../study/metrics.js";

/** A longer list goes without sizes, to stay readable at a glance. */
const SIZES_UP_TO = 2;

interface Judged {
  overall: MetricComparisons;
  pooled?: Effects;
  scenarios: readonly { scenario: string; metrics: MetricComparisons }[];
}

/** What got better and what got worse, as far as the adjusted tests show it. */
export function describeChanges(judged: Judged): string {
  const [better, worse] = [moved(judged, "better"), moved(judged, "worse")];
  if (better.length + worse.length === 0) {
    const together = Object.values(judged.pooled ?? {}).some(({ change }) => change !== "none");
    return `${together ? "No single scenario" : "Nothing"} got measurably better or worse.`;
  }
  return `Better: ${formatList(better) || "nothing"}; worse: ${formatList(worse) || "nothing"}.`;
}

function moved({ overall, scenarios }: Judged, change: "better" | "worse"): string[] {
  const phrases = METRIC_NAMES.flatMap((name) => {
    const { label, unit } = METRICS[name];
    const size = (value: number | null): string => withUnit(formatDifference(value, unit), unit);
    const places = scenarios.flatMap(({ scenario, metrics }) =>
      metrics[name]?.change === change ? { scenario, value: metrics[name].difference.value ?? 0 } : [],
    );
    const [largest] = places.sort((one, other) => Math.abs(other.value) - Math.abs(one.value));
    if (largest === undefined) {
      const together = overall[name];
      return together?.change === change ? { what: `${label} overall`, size: size(together.difference.value) } : [];
    }
    if (places.length === 1) return { what: `${label} in ${largest.scenario}`, size: size(largest.value) };
    return { what: `${label} in ${formatCount(places.length, "scenario")}`, size: `up to ${size(largest.value)}` };
  });
  return phrases.map(({ what, size }) => (phrases.length > SIZES_UP_TO ? what : `${what} (${size})`));
}
