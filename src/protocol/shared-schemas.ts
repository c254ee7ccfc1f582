// Fields that both the files' schemas and the defences' definitions need.
import { z } from "zod";
import { formatDuration } from "../text/format.js";
import { duration } from "../text/value-codecs.js";
import type { Seconds } from "./inputs.js";
import { LIMITS } from "./limits.js";

export function time(min: Seconds = 0, max: Seconds = LIMITS.time_s): z.ZodType<Seconds, string | number> {
  return duration
    .refine((seconds) => seconds >= min, `must be at least ${formatDuration(min)}`)
    .refine((seconds) => seconds <= max, `must be at most ${formatDuration(max)}`);
}

/** It has several forms, so `readTripwires` checks it. */
export const tripwiresField = z.unknown();
