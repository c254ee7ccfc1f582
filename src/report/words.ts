// Figures and sentences that pages and the postmortem share.
import { formatDuration } from "../protocol/values.js";

/** A moment of a run as `12:34`, or `1:02:03`. */
export function clock(t: number): string {
  const two = (value: number): string => String(Math.floor(value)).padStart(2, "0");
  const rest = `${two((t / 60) % 60)}:${two(t % 60)}`;
  return t < 3600 ? rest : `${Math.floor(t / 3600)}:${rest}`;
}

/** A length of time, to the second. */
export const took = (seconds: number): string => formatDuration(Math.round(seconds));

export const whole = (count: number): string => count.toLocaleString("en-US");

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function shortened(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
}
