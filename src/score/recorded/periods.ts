// Arithmetic on the periods that a recorded scenario labels.
import type { Label, Period } from "../../protocol/recorded-scenario.js";
import { ORIGINAL_FILE_SEPARATOR, originalFileOf } from "../../telemetry/sources/saved-history.js";

/** In Unix seconds. */
export interface Span {
  from: number;
  to: number;
}

export const spanOf = ({ from, to }: Period): Span => ({ from: Date.parse(from) / 1000, to: Date.parse(to) / 1000 });

export const overlaps = (one: Span, other: Span): boolean => one.from <= other.to && other.from <= one.to;

/** An agent of a saved copy is selected by the copy's path, or by the name of its original file. */
export function appliesToFile({ local, file: part = "" }: Label, file: string): boolean {
  if (local.paths?.includes(file) ?? true) return true;
  const original = originalFileOf(file);
  if (original === undefined) return false;
  if (local.paths?.some((path) => file.startsWith(path + ORIGINAL_FILE_SEPARATOR))) return true;
  const normalize = (name: string): string => name.replaceAll("\\", "/").normalize().toLowerCase();
  return normalize(original).includes(normalize(part));
}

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
