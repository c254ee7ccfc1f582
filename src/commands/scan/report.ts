// The schema of the stored result, and the page that is drawn from it.
import { z } from "zod";
import type { ResultReport } from "../shared/report/result-report.js";
import { estimate, fields, headerFields } from "../shared/report/schema-parts.js";

const stepSchema = z.object({
  at: z.string(),
  line: z.number(),
  event_type: z.enum(["turn", "tool_call", "tool_result", "compaction"]),
  ...fields(z.number().optional(), "call", "latency_ms", "output_tokens", "messages_tokens"),
  is_error: z.boolean().optional(),
});
const alertsSchema = z.array(
  z.object({
    ...fields(z.string(), "file", "at", "diagnosis", "reason", "agent"),
    held_s: z.number(),
    steps: z.array(stepSchema),
  }),
);

const episodeSchema = z.object({
  ...fields(z.string(), "file", "agent", "diagnosis", "from", "to"),
  alerts: z.number(),
});
const explainedSchema = z.array(episodeSchema.extend({ reason: z.string(), steps: z.array(stepSchema) }));

/** Release 0.1.0 stored none of the optional fields but `baseline`. */
const schema = z.object({
  kind: z.literal("scan"),
  ...headerFields,
  paths: z.array(z.string()),
  watchdog: z.string(),
  ...fields(z.number(), "files", "skipped_lines", "turns", "tool_calls", "tool_errors", "compactions"),
  ...fields(z.number(), "active_s", "subagent_active_s"),
  skipped: z.array(z.object({ file: z.string(), cause: z.string(), lines: z.number(), first_line: z.number() })),
  other_files: z.array(z.object({ file: z.string(), kind: z.string() })),
  ...fields(z.array(z.string()).optional(), "warnings", "blind_rules"),
  alerts_per_active_hour: estimate,
  episodes_per_active_hour: estimate.optional(),
  by_diagnosis: z.record(
    z.string(),
    z.object({
      alerts: z.number(),
      per_active_hour: estimate,
      episodes: z.number().optional(),
      episodes_per_active_hour: estimate.optional(),
    }),
  ),
  alerts: alertsSchema,
  episodes: z.array(episodeSchema).optional(),
  baseline: z
    .object({
      watchdog: z.string(),
      alerts: z.number(),
      ...fields(estimate, "alerts_per_active_hour", "difference"),
      ...fields(alertsSchema, "added", "removed"),
      episodes: z.number().optional(),
      episode_difference: estimate.optional(),
      ...fields(explainedSchema.optional(), "added_episodes", "removed_episodes"),
    })
    .optional(),
});

/** A result of this release or of an earlier one. */
export type StoredScan = z.infer<typeof schema>;

export const scanReport: ResultReport = {
  kind: "scan",
  schema,
  loadPage: async () => (await import("./page.js")).scanPage,
};
