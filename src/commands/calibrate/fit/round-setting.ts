import type { Setting, Unit, Value } from "./setting.js";

const MOST_SIGMA = 5;
const MOST_TOKENS = 100_000_000;
const LEAST_LATENCY_S = 0.01;

const digits = (value: number, count = 3): number => Number(value.toPrecision(count));

/** A setting as a fleet file can hold it: within the file's limits, and rounded to three digits or whole tokens. */
export function tidy(setting: Setting): Setting {
  const least_s = setting.path.at(-1) === "latency" ? LEAST_LATENCY_S : 0.001;
  const amounts: Record<Unit, (value: number) => number> = {
    seconds: (value) => Math.max(least_s, Math.round(digits(value) * 1000) / 1000),
    tokens: (value) => Math.min(MOST_TOKENS, Math.max(1, Math.round(value))),
    share: (value) => Number(digits(Math.min(1, value)).toFixed(6)),
    number: (value) => digits(setting.path.at(-1) === "tokens_per_second" ? Math.max(0.1, value) : value),
  };
  return { ...setting, value: tidyValue(setting.value, amounts[setting.unit], amounts.share) };
}

function tidyValue(
  value: Value | undefined,
  amount: (value: number) => number,
  share: (value: number) => number,
): Value | undefined {
  if (typeof value === "number") return amount(value);
  if (typeof value !== "object") return value;
  const max = amount(value.max);
  if ("min" in value) return { min: amount(value.min), max };
  const part = ({ median, sigma }: { median: number; sigma: number }): { median: number; sigma: number } => ({
    median: Math.min(max, amount(median)),
    sigma: digits(Math.min(MOST_SIGMA, sigma)),
  });
  return { ...part(value), max, tail: value.tail && { share: share(value.tail.share), ...part(value.tail) } };
}
