/** A figure with its 95% interval. A field is null when the runs give no value or no bound. */
export interface Estimate {
  value: number | null;
  low: number | null;
  high: number | null;
}

/** A figure with confidence bounds at any level. `value` is NaN when there is no data. */
export interface Inference {
  value: number;
  /** The true figure is under `bound(0.95)` with 95% confidence, and over `bound(0.05)`. May be infinite. */
  bound: (level: number) => number;
}

export const NO_INFERENCE: Inference = { value: NaN, bound: (level) => (level < 0.5 ? -Infinity : Infinity) };

export function exactInference(value: number): Inference {
  return { value, bound: () => value };
}

/** Clamps the bounds to the figure's possible range. */
export function clampBounds(min: number, max: number, inference: Inference): Inference {
  return { value: inference.value, bound: (level) => Math.min(max, Math.max(min, inference.bound(level))) };
}

/** Six significant digits exceed any study's precision, and hide floating-point noise in sums. */
export function roundFigure(value: number): number | null {
  return Number.isFinite(value) ? Number(value.toPrecision(6)) : null;
}

export function toEstimate({ value, bound }: Inference): Estimate {
  if (Number.isNaN(value)) return { value: null, low: null, high: null };
  return { value: roundFigure(value), low: roundFigure(bound(0.025)), high: roundFigure(bound(0.975)) };
}
