// The schema of the stored result, and the page that is drawn from it.
import { z } from "zod";
import type { ResultReport } from "../../shared/report/result-report.js";
import { fields, nullableNumber } from "../../shared/report/schema-parts.js";
import { changeFields, sideFields, studyFields } from "../../shared/study/schema-parts.js";
import { EFFECT_METRIC_NAMES } from "../pooled-effects.js";
import { STANDINGS } from "./ranking.js";
import type { AblationResult } from "./result.js";

const effect = z.object({ ...fields(nullableNumber, "without", "with"), ...changeFields });
const scenarioEffect = effect.extend({ scenario: z.string(), metric: z.enum(EFFECT_METRIC_NAMES) });
const ranking = z.array(
  z.object({
    defence: z.string(),
    standing: z.enum(STANDINGS),
    pooled: z.object(fields(effect, ...EFFECT_METRIC_NAMES)),
    healthy: z.object(fields(effect, "useful_work", "cost_usd")),
    matters_most: scenarioEffect.nullable(),
    scenarios: z.array(scenarioEffect),
  }),
);

const schema: z.ZodType<AblationResult> = z.object({
  kind: z.literal("ablation"),
  ...studyFields,
  ...sideFields,
  ...fields(z.array(z.string()), "scenarios", "warnings"),
  baseline_fleet: z.string().nullable(),
  summary: z.string(),
  removed: ranking,
  added: ranking.nullable(),
});

export const ablationReport: ResultReport = {
  kind: "ablation",
  schema,
  loadPage: async () => (await import("./page.js")).ablationPage,
};
