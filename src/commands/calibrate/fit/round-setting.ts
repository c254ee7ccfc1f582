import type { Setting, SettingUnit, SettingValue } from "./setting.js";

const MAX_SIGMA = 5;
const MAX_TOKENS = 100_000_000;
const MIN_LATENCY_S = 0.01;

const toSignificant = (value: number, count = 3): number => Number(value.toPrecision(count));

/** Clamps a setting to a fleet file's limits, and rounds it to three significant digits or to whole tokens. */
export function roundSetting(setting: Setting): Setting {
  const min_s = setting.path.at(-1) === "latency" ? MIN_LATENCY_S : 0.001;
  const rounders: Record<SettingUnit, (value: number) => number> = {
    seconds: (value) => Math.max(min_s, Math.round(toSignificant(value) * 1000) / 1000),
    tokens: (value) => Math.min(MAX_TOKENS, Math.max(1, Math.round(value))),
    share: (value) => Number(toSignificant(Math.min(1, value)).toFixed(6)),
    number: (value) => toSignificant(setting.path.at(-1) === "tokens_per_second" ? Math.max(0.1, value) : value),
  };
  return { ...setting, value: roundValue(setting.value, rounders[setting.unit], rounders.share) };
}

function roundValue(
  value: SettingValue | undefined,
  roundAmount: (value: number) => number,
  roundShare: (value: number) => number,
): SettingValue | undefined {
  if (typeof value === "number") return roundAmount(value);
  if (typeof value !== "object") return value;
  const max = roundAmount(value.max);
  if ("min" in value) return { min: roundAmount(value.min), max };
  const roundComponent = ({ median, sigma }: { median: number; sigma: number }): { median: number; sigma: number } => ({
    median: Math.min(max, roundAmount(median)),
    sigma: toSignificant(Math.min(MAX_SIGMA, sigma)),
  });
  return {
    ...roundComponent(value),
    max,
    tail: value.tail && { share: roundShare(value.tail.share), ...roundComponent(value.tail) },
  };
}
