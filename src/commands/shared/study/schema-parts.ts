// Parts of the schema of a study's stored result.
import { z } from "zod";
import { SIMULATED_OUTCOMES } from "../../../protocol/result.js";
import { episodeFields, labelledIncident } from "../history/schema-parts.js";
import { countsByName, estimate, fields, headerFields, nullableNumber } from "../report/schema-parts.js";

export const verdict = z.enum(["pass", "fail", "inconclusive"]);
export const sideFields = fields(z.string(), "watchdog", "fleet");
export const studyFields = {
  ...headerFields,
  ...fields(z.number(), "first_seed", "seeds", "simulated_s"),
  recorded: z.array(z.string()).optional(),
};
export const changeFields = { difference: estimate, change: z.enum(["better", "worse", "none"]) };

const breaks = { broken_runs: z.number(), broken_share: estimate, seeds: z.array(z.number()) };
const example = z.object({ seed: z.number(), sentence: z.string(), command: z.string() });
export const measurement = z.object({
  runs: z.number(),
  outcomes: z.object({ ...fields(z.number(), ...SIMULATED_OUTCOMES), recorded: z.number().optional() }),
  ...fields(estimate, "detected_share", "diagnosed_share", "recovered_share", "failed_share"),
  ...fields(estimate, "mttd_s", "detect_median_s", "detect_p95_s", "mttr_s", "recover_median_s", "recover_p95_s"),
  ...fields(estimate, "false_alarms_per_agent_day", "manual_takeovers", "useful_work"),
  ...fields(estimate, "wasted_tokens", "cost_usd", "tasks_lost"),
  false_alarms_by_source: countsByName.optional(),
  trajectory: z
    .object({
      ...breaks,
      expectations: z.array(z.object({ ...breaks, expectation: z.string(), examples: z.array(example) })),
    })
    .optional(),
  confusion: z.array(
    z.object({
      fault: z.string(),
      diagnosis: z.string().nullable(),
      defended: z.literal(true).optional(),
      incidents: z.number(),
    }),
  ),
  recovered_over_time: z.object({ step_s: z.number(), shares: z.array(z.number()) }),
  worst_seeds: z.array(
    z.object({ ...fields(z.number(), "seed", "open", "false_alarms"), recover_s: nullableNumber, command: z.string() }),
  ),
  history: z
    .object({
      incidents: z.array(labelledIncident),
      false_episodes: z.array(z.object(episodeFields)),
      healthy_agent_s: z.number(),
      warnings: z.array(z.string()),
      command: z.string(),
    })
    .optional(),
});
