import type { LogNormal } from "../../../protocol/inputs.js";
import type { Setting } from "./setting.js";

/** A round changes no median by more than this factor. */
const LARGEST_STEP = 1.5;

type MedianAndSigma = Pick<LogNormal, "median" | "sigma">;

/**
 * Moves a setting so that simulated steps come closer to its target. `reached` is what they gave in the last round,
 * and `first` is the setting as the real steps gave it.
 */
export function steer(setting: Setting, first: Setting, reached: Setting["target"]): Setting {
  const { value, target, most = Infinity } = setting;
  if (value === undefined || target === undefined || reached === undefined) return setting;
  if (typeof target !== "number")
    return { ...setting, value: steerSpread(value as LogNormal, target, reached as LogNormal) };
  // A target may be in another unit than its value, so the miss is taken as a share of the first value.
  const missing = target > 0 ? (first.value as number) * (1 - (reached as number) / target) : 0;
  const next = Math.max((value as number) / LARGEST_STEP ** 2, (value as number) + missing);
  return { ...setting, value: Math.min(most, next) };
}

function steerSpread(spread: LogNormal, target: LogNormal, reached: LogNormal): LogNormal {
  const next = { ...spread, ...steerLogNormal(spread, target, reached) };
  if (spread.tail && target.tail && reached.tail) {
    next.tail = {
      share: towards(spread.tail.share, target.tail.share, reached.tail.share),
      ...steerLogNormal(spread.tail, target.tail, reached.tail),
    };
  }
  return next;
}

/** Variances add up, where medians multiply. */
function steerLogNormal(
  { median, sigma }: MedianAndSigma,
  target: MedianAndSigma,
  reached: MedianAndSigma,
): MedianAndSigma {
  const variance = Math.max(sigma ** 2 / LARGEST_STEP, sigma ** 2 + target.sigma ** 2 - reached.sigma ** 2);
  return { median: towards(median, target.median, reached.median), sigma: Math.sqrt(variance) };
}

function towards(value: number, target: number, reached: number): number {
  return reached > 0 ? value * Math.min(LARGEST_STEP, Math.max(1 / LARGEST_STEP, target / reached)) : value;
}
