import type { Range, LogNormal } from "../../../protocol/inputs.js";

export type SettingValue = number | string | Range | LogNormal;
export type SettingUnit = "seconds" | "tokens" | "share" | "number";

/** One value of the fleet file, as a sample gives it. */
export interface Setting {
  path: string[];
  unit: SettingUnit;
  /** The observations behind it, and the least that would do. */
  samples: number;
  needs: number;
  /** Undefined when there were too few. */
  value: SettingValue | undefined;
  /** Stands in for a new tool's missing value, since the fleet has no default of that name. */
  fallback?: SettingValue;
  /** For a value that the fleet's own habits distort: the figure that simulated steps must share with the real ones. */
  target?: number | LogNormal;
  /** The most that a number may become. */
  max?: number;
}

/** `work` gives the value, and is called only if there are enough samples. */
export function createSetting(
  path: string[],
  unit: SettingUnit,
  samples: number,
  needs: number,
  compute: () => SettingValue | undefined,
): Setting {
  return { path, unit, samples, needs, value: samples >= needs ? compute() : undefined };
}

/** The same setting, with its value as the target that simulated steps are steered to. */
export function withTarget(setting: Setting, max?: number): Setting {
  const value = typeof setting.value === "number" ? Math.min(setting.value, max ?? Infinity) : setting.value;
  return { ...setting, value, target: value as number | LogNormal | undefined, max };
}
