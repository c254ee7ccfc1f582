// Fields that both the files' schemas and the defences' definitions need.
import { z } from "zod";
import { formatDuration } from "../text/format.js";
import { duration } from "../text/values.js";
import type { Seconds } from "./inputs.js";
import { LIMITS } from "./limits.js";

export function time(least: Seconds = 0, most: Seconds = LIMITS.time_s): z.ZodType<Seconds, string | number> {
  return duration
    .refine((seconds) => seconds >= least, `must be at least ${formatDuration(least)}`)
    .refine((seconds) => seconds <= most, `must be at most ${formatDuration(most)}`);
}

/** It has several forms, so `readTripwires` checks it. */
export const tripwiresField = z.unknown();
