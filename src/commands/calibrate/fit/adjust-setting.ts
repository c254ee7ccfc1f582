import type { LogNormal } from "../../../protocol/inputs.js";
import type { Setting } from "./setting.js";

/** A round changes no median by more than this factor. */
const MAX_STEP_FACTOR = 1.5;

type MedianAndSigma = Pick<LogNormal, "median" | "sigma">;

/**
 * Moves a setting so that simulated steps come closer to its target. `simulated` is the figure that the last round
 * gave, and `initial` is the setting as estimated from the real steps.
 */
export function adjustSetting(setting: Setting, initial: Setting, simulated: Setting["target"]): Setting {
  const { value, target, max = Infinity } = setting;
  if (value === undefined || target === undefined || simulated === undefined) return setting;
  if (typeof target !== "number")
    return { ...setting, value: adjustSpread(value as LogNormal, target, simulated as LogNormal) };
  // A target may have a different unit from its value, so the relative error is applied to the initial value.
  const shortfall =
    target > 0 ? (initial.scale ?? (initial.value as number)) * (1 - (simulated as number) / target) : 0;
  const next = Math.max((value as number) / MAX_STEP_FACTOR ** 2, (value as number) + shortfall);
  return { ...setting, value: Math.min(max, next) };
}

function adjustSpread(spread: LogNormal, target: LogNormal, simulated: LogNormal): LogNormal {
  const next = { ...spread, ...adjustLogNormal(spread, target, simulated) };
  if (spread.tail && target.tail && simulated.tail) {
    next.tail = {
      share: scaleTowards(spread.tail.share, target.tail.share, simulated.tail.share),
      ...adjustLogNormal(spread.tail, target.tail, simulated.tail),
    };
  }
  return next;
}

/** The variance is corrected by a difference, and the median by a ratio. */
function adjustLogNormal(
  { median, sigma }: MedianAndSigma,
  target: MedianAndSigma,
  simulated: MedianAndSigma,
): MedianAndSigma {
  const variance = Math.max(sigma ** 2 / MAX_STEP_FACTOR, sigma ** 2 + target.sigma ** 2 - simulated.sigma ** 2);
  return { median: scaleTowards(median, target.median, simulated.median), sigma: Math.sqrt(variance) };
}

function scaleTowards(value: number, target: number, simulated: number): number {
  return simulated > 0 ? value * Math.min(MAX_STEP_FACTOR, Math.max(1 / MAX_STEP_FACTOR, target / simulated)) : value;
}
