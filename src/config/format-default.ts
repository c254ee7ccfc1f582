import type { z } from "zod";
import { formatDuration } from "../text/format.js";

/** A setting's default as a person would write it in a file: `15s..1m` for `{ min: 15, max: 60 }`. */
export function formatDefault(value: unknown, schema: z.ZodType): string {
  if (value === undefined) return "drawn";
  const isTime = typeof value !== "string" && schema.safeParse("1m").success;
  const isShare = typeof value === "number" && schema.safeParse("1%").success;
  const time = (seconds: number): string => (seconds < 1 ? `${seconds}s` : formatDuration(seconds).replaceAll(" ", ""));
  const format = (part: unknown): string =>
    isTime ? time(Number(part)) : isShare ? `${Number(part) * 100}%` : String(part);
  if (typeof value !== "object") return format(value);
  const { min, max } = value as { min: number; max: number };
  return `${format(min)}..${format(max)}`;
}
