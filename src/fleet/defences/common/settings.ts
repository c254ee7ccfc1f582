// Kinds of setting that several defences have.
import { z } from "zod";

export const count = z.int().min(1).max(100_000_000);
export const usd = z.number().positive().max(1_000_000_000);
