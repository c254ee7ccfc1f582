// Arithmetic on the periods that a recorded scenario labels.
import type { Label, Period } from "../../protocol/recorded-scenario.js";

/** In Unix seconds. */
export interface Span {
  from: number;
  to: number;
}

export const spanOf = ({ from, to }: Period): Span => ({ from: Date.parse(from) / 1000, to: Date.parse(to) / 1000 });

export const overlaps = (one: Span, other: Span): boolean => one.from <= other.to && other.from <= one.to;

export const appliesToFile = ({ local }: Label, file: string): boolean => local.paths?.includes(file) ?? true;

export function appliesTo(label: Label, { file, agent }: { file: string; agent: string }): boolean {
  return appliesToFile(label, file) && (label.agent ?? agent).toLowerCase() === agent.toLowerCase();
}

/** How much of `span` lies in none of the others. */
export function timeOutside_s(span: Span, others: readonly Span[]): number {
  let outside_s = 0;
  let coveredUntil = span.from;
  for (const { from, to } of others.filter((other) => overlaps(span, other)).sort((a, b) => a.from - b.from)) {
    outside_s += Math.max(0, from - coveredUntil);
    coveredUntil = Math.max(coveredUntil, to);
  }
  return outside_s + Math.max(0, span.to - coveredUntil);
}
