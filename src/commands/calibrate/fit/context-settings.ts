import type { FleetSpec, Range } from "../../../protocol/inputs.js";
import { windowFor } from "../../../telemetry/sources/history-ticks.js";
import type { Histogram } from "./histogram.js";
import type { Sample } from "./sample.js";
import { type Setting, setting } from "./setting.js";

/** Sessions start and compact rarely, so this few must do. */
const LEAST_EVENTS = 3;

/** A fleet file needs `start` and `after_compaction` under `compact_at`, and that under the window. */
export function contextSettings(
  { starts, compactions, largestContext }: Sample,
  fleet: FleetSpec,
  contextWindow: number | undefined,
): Setting[] {
  const usual = fleet.context;
  const window = contextWindow ?? windowFor(largestContext);
  const scaled = (tokens: number): number => Math.max(1, Math.round((tokens * window) / usual.window));
  const rare = (key: string, values: Histogram, work: () => number | Range): Setting =>
    setting(["context", key], key === "compaction_time" ? "seconds" : "tokens", values.count, LEAST_EVENTS, work);
  const { before, after, times } = compactions;

  // A compaction comes with the first turn past the threshold, so the lowest ones show it.
  const threshold = rare("compact_at", before, () =>
    Math.max(10, Math.min(window - 1, Math.round(before.quantile(0.1)))),
  );
  if (window !== usual.window) threshold.fallback = scaled(usual.compact_at);
  const limit = (threshold.value ?? threshold.fallback ?? usual.compact_at) as number;
  const under = (tokens: number): number => Math.min(tokens, Math.floor(0.8 * limit));
  const bothUnder = ({ min, max }: Range): Range => ({ min: under(min), max: under(max) });
  const start = rare("start", starts, () => under(starts.quantile(0.5)));
  const left = rare("after_compaction", after, () => bothUnder(evenRange(after)));
  if (under(usual.start) < usual.start) start.fallback = under(usual.start);
  if (under(usual.after_compaction.max) < usual.after_compaction.max) left.fallback = bothUnder(usual.after_compaction);
  const size = window === usual.window ? [] : [setting(["context", "window"], "tokens", 1, 1, () => window)];
  return [...size, start, threshold, rare("compaction_time", times, () => evenRange(times)), left];
}

/** The even range with the same quartiles, which one stray value does not stretch. */
function evenRange(values: Histogram): Range {
  const [low, high] = [values.quantile(0.25), values.quantile(0.75)];
  return { min: Math.max(values.min, low - (high - low) / 2), max: Math.min(values.max, high + (high - low) / 2) };
}
