import type { FleetSpec, Range } from "../../../protocol/inputs.js";
import type { Histogram } from "./histogram.js";
import type { StepSample } from "./sample.js";
import { type Setting, createSetting } from "./setting.js";

/** Session starts and compactions are rare, so a few samples have to be enough. */
const MIN_EVENTS = 3;

/** A fleet file needs `start` and `after_compaction` under `compact_at`, and that under the window. */
export function contextSettings(
  { starts, compactions, largestWindow, active_s }: StepSample,
  fleet: FleetSpec,
  contextWindow: number | undefined,
): Setting[] {
  const defaults = fleet.context;
  const window = contextWindow ?? largestWindow;
  const scaled = (tokens: number): number => Math.max(1, Math.round((tokens * window) / defaults.window));
  const contextSetting = (key: string, values: Histogram, compute: () => number | Range): Setting =>
    createSetting(
      ["context", key],
      key === "compaction_time" ? "seconds" : "tokens",
      values.count,
      MIN_EVENTS,
      compute,
    );
  const { before, after, times } = compactions;

  // A compaction happens on the first turn past the threshold, so the smallest compacted contexts are closest to it.
  const threshold = contextSetting("compact_at", before, () =>
    Math.max(10, Math.min(window - 1, Math.round(before.quantile(0.1)))),
  );
  if (window !== defaults.window) threshold.fallback = scaled(defaults.compact_at);
  const limit = (threshold.value ?? threshold.fallback ?? defaults.compact_at) as number;
  const capTokens = (tokens: number): number => Math.min(tokens, Math.floor(0.8 * limit));
  const capRange = ({ min, max }: Range): Range => ({ min: capTokens(min), max: capTokens(max) });
  const start = contextSetting("start", starts, () => capTokens(starts.quantile(0.5)));
  const afterCompaction = contextSetting("after_compaction", after, () => capRange(uniformRange(after)));
  if (capTokens(defaults.start) < defaults.start) start.fallback = capTokens(defaults.start);
  if (capTokens(defaults.after_compaction.max) < defaults.after_compaction.max)
    afterCompaction.fallback = capRange(defaults.after_compaction);
  const windowSettings =
    window === defaults.window ? [] : [createSetting(["context", "window"], "tokens", 1, 1, () => window)];
  const tasks = active_s / ((fleet.tasks.length.min + fleet.tasks.length.max) / 2);
  const newSession = createSetting(
    ["context", "new_session"],
    "share",
    starts.count,
    MIN_EVENTS,
    () => starts.count / tasks,
  );
  return [
    ...windowSettings,
    newSession,
    start,
    threshold,
    contextSetting("compaction_time", times, () => uniformRange(times)),
    afterCompaction,
  ];
}

/** The uniform range with the same quartiles, so that one outlier does not stretch it. */
function uniformRange(values: Histogram): Range {
  const [low, high] = [values.quantile(0.25), values.quantile(0.75)];
  return { min: Math.max(values.min, low - (high - low) / 2), max: Math.min(values.max, high + (high - low) / 2) };
}
