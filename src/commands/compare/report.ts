// The schema of the stored result, and the page that is drawn from it.
import { z } from "zod";
import { METRIC_NAMES } from "../../study/metrics.js";
import { episodeFields } from "../shared/history/schema-parts.js";
import type { ResultReport } from "../shared/report/result-report.js";
import { fields, nullableNumber } from "../shared/report/schema-parts.js";
import { changeFields, measurement, sideFields, studyFields, verdict } from "../shared/study/schema-parts.js";
import { EFFECT_METRIC_NAMES } from "./pooled-effects.js";
import type { CompareResult } from "./result.js";

const sides = fields(nullableNumber, "baseline", "candidate");
const judged = {
  margin: z.number(),
  verdict,
  worsening_bound: nullableNumber,
  judged_by: z.enum(["bound", "estimate"]),
};
const metrics = z.object(fields(z.object({ ...sides, ...changeFields, ...judged }).optional(), ...METRIC_NAMES));
const commands = fields(z.string(), "baseline_command", "candidate_command");

const historyCheck = z.object({
  ...fields(z.string(), "subject", "baseline", "candidate", "message"),
  verdict: z.enum(["pass", "fail"]),
  change: changeFields.change,
  cause: z.enum(["missed", "misnamed", "later", "added"]).optional(),
});

const schema: z.ZodType<CompareResult> = z.object({
  kind: z.literal("compare"),
  ...studyFields,
  ...fields(z.object(sideFields), "baseline", "candidate"),
  verdict,
  summary: z.string(),
  warnings: z.array(z.string()),
  changes: z.array(z.object({ path: z.string(), from: z.unknown(), to: z.unknown() })),
  overall: metrics,
  pooled: z.object(fields(z.object({ ...sides, ...changeFields }), ...EFFECT_METRIC_NAMES)),
  scenarios: z.array(
    z.object({
      scenario: z.string(),
      verdict,
      metrics,
      most_different_seeds: z.array(
        z.object({ seed: z.number(), metric: z.enum(METRIC_NAMES), ...sides, ...commands }),
      ),
      ...fields(measurement, "baseline", "candidate"),
      history: z
        .object({ checks: z.array(historyCheck), ...fields(z.array(z.object(episodeFields)), "added", "removed") })
        .optional(),
    }),
  ),
});

export const compareReport: ResultReport = {
  kind: "compare",
  schema,
  loadPage: async () => (await import("./page.js")).comparePage,
};
