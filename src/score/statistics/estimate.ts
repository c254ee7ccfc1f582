/** A figure with its 95% interval. Null stands where the runs give no figure, or no bound. */
export interface Estimate {
  value: number | null;
  low: number | null;
  high: number | null;
}

/** What the runs say about one figure. `value` is NaN when they say nothing. */
export interface Inference {
  value: number;
  /** The true figure is under `bound(0.95)` with 95% confidence, and over `bound(0.05)`. May be infinite. */
  bound: (level: number) => number;
}

export const NO_INFERENCE: Inference = { value: NaN, bound: (level) => (level < 0.5 ? -Infinity : Infinity) };

export function exactInference(value: number): Inference {
  return { value, bound: () => value };
}

/** Keeps the bounds to what the figure can be at all. */
export function clampBounds(min: number, max: number, inference: Inference): Inference {
  return { value: inference.value, bound: (level) => Math.min(max, Math.max(min, inference.bound(level))) };
}

/** Six digits are more than any study earns, and they hide the last bits of floating-point sums. */
export function roundFigure(value: number): number | null {
  return Number.isFinite(value) ? Number(value.toPrecision(6)) : null;
}

export function toEstimate({ value, bound }: Inference): Estimate {
  if (Number.isNaN(value)) return { value: null, low: null, high: null };
  return { value: roundFigure(value), low: roundFigure(bound(0.025)), high: roundFigure(bound(0.975)) };
}
