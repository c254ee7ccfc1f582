// The schema of the stored result, and the page that is drawn from it.
import { z } from "zod";
import type { ResultReport } from "../shared/report/result-report.js";
import { estimate, fields, headerFields } from "../shared/report/schema-parts.js";
import type { ScanResult } from "./result.js";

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

const schema: z.ZodType<ScanResult> = z.object({
  kind: z.literal("scan"),
  ...headerFields,
  paths: z.array(z.string()),
  watchdog: z.string(),
  ...fields(z.number(), "files", "skipped_lines", "turns", "tool_calls", "tool_errors", "compactions"),
  ...fields(z.number(), "active_s", "subagent_active_s"),
  skipped: z.array(z.object({ file: z.string(), cause: z.string(), lines: z.number(), first_line: z.number() })),
  other_files: z.array(z.object({ file: z.string(), kind: z.string() })),
  warnings: z.array(z.string()).default([]),
  alerts_per_active_hour: estimate,
  by_diagnosis: z.record(z.string(), z.object({ alerts: z.number(), per_active_hour: estimate })),
  alerts: alertsSchema,
  baseline: z
    .object({
      watchdog: z.string(),
      alerts: z.number(),
      ...fields(estimate, "alerts_per_active_hour", "difference"),
      ...fields(alertsSchema, "added", "removed"),
    })
    .optional(),
});

export const scanReport: ResultReport = {
  kind: "scan",
  schema,
  loadPage: async () => (await import("./page.js")).scanPage,
};
