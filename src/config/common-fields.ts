// Fields that more than one kind of file has.
import { z } from "zod";
import type { Range, Seconds } from "../protocol/inputs.js";
import { durationRange } from "../text/value-codecs.js";
import { formatDuration } from "../text/format.js";
import { LIMITS } from "../protocol/limits.js";

export const header = {
  name: z
    .string()
    .trim()
    .min(1)
    .max(100)
    .refine(
      (name) => !/[\p{Cc}/\\]|^\.+$/u.test(name),
      "must be usable as a file's name, without slashes or line breaks",
    )
    .optional()
    .describe("By default, the file's name"),
  description: z.string().trim().max(10_000).default(""),
};

export const shortText = z.string().trim().min(1).max(200);

export { time } from "../protocol/shared-schemas.js";

export function timeRange(min_s: Seconds = 0): z.ZodType<Range, string | number> {
  return durationRange
    .refine(({ min }) => min >= min_s, `must be at least ${formatDuration(min_s)}`)
    .refine(({ max }) => max <= LIMITS.time_s, `must be at most ${formatDuration(LIMITS.time_s)}`);
}

/** The stored spelling of a user-defined name: lower case, with - between its words. */
export function kebab(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[-_\s\u2010-\u2014]+/g, "-");
}

/** The same advice for each of these misplaced keys. */
export const advise = (keys: string[], advice: string): Record<string, string> =>
  Object.fromEntries(keys.map((key) => [key, advice]));
