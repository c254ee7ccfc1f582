import type { Range, LogNormal } from "../../../protocol/inputs.js";

export type Value = number | string | Range | LogNormal;
export type Unit = "seconds" | "tokens" | "share" | "number";

/** One value of the fleet file, as a sample gives it. */
export interface Setting {
  path: string[];
  unit: Unit;
  /** The observations behind it, and the least that would do. */
  samples: number;
  needs: number;
  /** Undefined when there were too few. */
  value: Value | undefined;
  /** Stands in for a new tool's missing value, since the fleet has no default of that name. */
  fallback?: Value;
  /** For a value that the fleet's own habits distort: the figure that simulated steps must share with the real ones. */
  target?: number | LogNormal;
  /** The most that a number may become. */
  most?: number;
}

/** `work` gives the value, and is called only if there are enough samples. */
export function setting(
  path: string[],
  unit: Unit,
  samples: number,
  needs: number,
  work: () => Value | undefined,
): Setting {
  return { path, unit, samples, needs, value: samples >= needs ? work() : undefined };
}

/** The same setting, with its value as the target that simulated steps are steered to. */
export function steered(plain: Setting, most?: number): Setting {
  const value = typeof plain.value === "number" ? Math.min(plain.value, most ?? Infinity) : plain.value;
  return { ...plain, value, target: value as number | LogNormal | undefined, most };
}
