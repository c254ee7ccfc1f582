// Parts of the schema of a stored result that comes from history.
import { z } from "zod";
import { fields, nullableNumber } from "../report/schema-parts.js";

export const alertStep = z.object({
  at: z.string(),
  line: z.number(),
  file: z.string().optional(),
  event_type: z.enum(["turn", "tool_call", "tool_result", "compaction"]),
  ...fields(z.number().optional(), "call", "latency_ms", "output_tokens", "messages_tokens"),
  is_error: z.boolean().optional(),
});

export const episodeFields = { ...fields(z.string(), "file", "agent", "diagnosis", "from", "to"), alerts: z.number() };

export const labelledIncident = z.object({
  fault: z.string(),
  label: z.object({ ...fields(z.string().optional(), "file", "agent"), ...fields(z.string(), "from", "to") }),
  detect_s: nullableNumber,
  diagnosed: z.boolean(),
  diagnoses: z.array(z.string()),
});
