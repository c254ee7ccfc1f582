import type { Range, LogNormal } from "../../../protocol/inputs.js";

export type SettingValue = number | string | Range | LogNormal;
export type SettingUnit = "seconds" | "tokens" | "share" | "number";

/** One value of the fleet file, as estimated from a sample. */
export interface Setting {
  path: string[];
  unit: SettingUnit;
  /** How many observations there were. `needs` is the minimum for an estimate. */
  samples: number;
  needs: number;
  /** Undefined when there were too few observations. */
  value: SettingValue | undefined;
  /** Used in place of a missing value where the fleet's default is absent or unsuitable, as for a new tool. */
  fallback?: SettingValue;
  /** Set if simulated agents' extra work skews this value: the figure that simulated steps must match. */
  target?: number | LogNormal;
  /** The value that would reach the target by itself, if that is not the first estimate. It sets the size of a step. */
  scale?: number;
  /** The upper limit for a numeric value. */
  max?: number;
}

/** `compute` is called only if there are enough samples. */
export function createSetting(
  path: string[],
  unit: SettingUnit,
  samples: number,
  needs: number,
  compute: () => SettingValue | undefined,
): Setting {
  return { path, unit, samples, needs, value: samples >= needs ? compute() : undefined };
}

/** The same setting, with its value as the target that simulated steps must match. */
export function withTarget(setting: Setting, max?: number): Setting {
  const value = typeof setting.value === "number" ? Math.min(setting.value, max ?? Infinity) : setting.value;
  return { ...setting, value, target: value as number | LogNormal | undefined, max };
}
