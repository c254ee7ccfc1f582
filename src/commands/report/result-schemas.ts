// What the results that have a page must hold. A page would show anything else as NaN, or as a wrong figure.
import { z } from "zod";
import { InputError } from "../../protocol/errors.js";
import { flawIn } from "../../text/json.js";
import { OUTCOMES, RESULT_VERSION } from "../../protocol/result.js";
import { STANDINGS } from "../compare/ablation/ranking.js";
import type { AblationResult } from "../compare/ablation/result.js";
import type { CompareResult } from "../compare/result.js";
import { STAKE_NAMES } from "../compare/effects.js";
import { METRIC_NAMES } from "../../study/metrics.js";
import type { MeasureResult } from "../measure/measure.js";
import type { SweepResult } from "../sweep/sweep.js";
import type { ScanResult } from "../scan/result.js";

const map = z.object;
const [text, number, figure] = [z.string(), z.number(), z.number().nullable()];

function each<Key extends string, S extends z.ZodType>(schema: S, ...keys: Key[]): Record<Key, S> {
  return Object.fromEntries(keys.map((key) => [key, schema])) as Record<Key, S>;
}

const estimate = map(each(figure, "value", "low", "high"));
const verdict = z.enum(["pass", "fail", "inconclusive"]);
const names = each(text, "watchdog", "fleet");
const header = { version: z.literal(RESULT_VERSION), simulator: text };
const study = { ...header, ...each(number, "first_seed", "seeds", "simulated_s") };

const breaks = { broken_runs: number, broken_share: estimate, seeds: z.array(number) };
const example = map({ seed: number, sentence: text, command: text });
const measurement = map({
  runs: number,
  outcomes: map(each(number, ...OUTCOMES)),
  ...each(estimate, "detected_share", "diagnosed_share", "recovered_share", "failed_share"),
  ...each(estimate, "mttd_s", "detect_median_s", "detect_p95_s", "mttr_s", "recover_median_s", "recover_p95_s"),
  ...each(estimate, "false_alarms_per_agent_day", "manual_takeovers", "useful_work"),
  ...each(estimate, "wasted_tokens", "cost_usd", "tasks_lost"),
  trajectory: map({
    ...breaks,
    expectations: z.array(map({ ...breaks, expectation: text, examples: z.array(example) })),
  }).optional(),
  confusion: z.array(
    map({ fault: text, diagnosis: text.nullable(), defended: z.literal(true).optional(), incidents: number }),
  ),
  recovered_over_time: map({ step_s: number, shares: z.array(number) }),
  worst_seeds: z.array(map({ ...each(number, "seed", "open", "false_alarms"), recover_s: figure, command: text })),
});

const measure: z.ZodType<MeasureResult> = map({
  kind: z.literal("measure"),
  ...study,
  ...names,
  scenarios: z.array(measurement.extend({ scenario: text })),
});

const sides = each(figure, "baseline", "candidate");
const moved = { difference: estimate, change: z.enum(["better", "worse", "none"]) };
const judged = { margin: number, verdict, worsening_bound: figure, judged_by: z.enum(["bound", "estimate"]) };
const metrics = map(each(map({ ...sides, ...moved, ...judged }).optional(), ...METRIC_NAMES));
const commands = each(text, "baseline_command", "candidate_command");

const compare: z.ZodType<CompareResult> = map({
  kind: z.literal("compare"),
  ...study,
  ...each(map(names), "baseline", "candidate"),
  verdict,
  summary: text,
  warnings: z.array(text),
  changes: z.array(map({ path: text, from: z.unknown(), to: z.unknown() })),
  overall: metrics,
  pooled: map(each(map({ ...sides, ...moved }), ...STAKE_NAMES)),
  scenarios: z.array(
    map({
      scenario: text,
      verdict,
      metrics,
      most_different_seeds: z.array(map({ seed: number, metric: z.enum(METRIC_NAMES), ...sides, ...commands })),
      ...each(measurement, "baseline", "candidate"),
    }),
  ),
});

const effect = map({ ...each(figure, "without", "with"), ...moved });
const scenarioEffect = effect.extend({ scenario: text, metric: z.enum(STAKE_NAMES) });
const ranking = z.array(
  map({
    defence: text,
    standing: z.enum(STANDINGS),
    pooled: map(each(effect, ...STAKE_NAMES)),
    healthy: map(each(effect, "useful_work", "cost_usd")),
    matters_most: scenarioEffect.nullable(),
    scenarios: z.array(scenarioEffect),
  }),
);

const ablation: z.ZodType<AblationResult> = map({
  kind: z.literal("ablation"),
  ...study,
  ...names,
  ...each(z.array(text), "scenarios", "warnings"),
  baseline_fleet: text.nullable(),
  summary: text,
  removed: ranking,
  added: ranking.nullable(),
});

const point = map({
  values: z.record(text, text),
  ...each(estimate, "mttd_s", "mttr_s", "detected_share", "useful_work", "false_alarms_per_agent_day"),
  budget: verdict,
});

const sweep: z.ZodType<SweepResult> = map({
  kind: z.literal("sweep"),
  ...study,
  ...names,
  ...each(z.array(text), "scenarios", "warnings"),
  parameters: z.array(map({ path: text, values: z.array(text) })),
  budget: number,
  verdict,
  points: z.array(point),
  best: map({ point: number, first_seed: number, confirmed: point }).nullable(),
});

const step = map({
  at: text,
  line: number,
  event_type: z.enum(["turn", "tool_call", "tool_result", "compaction"]),
  ...each(number.optional(), "call", "latency_ms", "output_tokens", "messages_tokens"),
  is_error: z.boolean().optional(),
});
const alerts = z.array(
  map({ ...each(text, "file", "at", "diagnosis", "reason", "agent"), held_s: number, steps: z.array(step) }),
);

const scan: z.ZodType<ScanResult> = map({
  kind: z.literal("scan"),
  ...header,
  paths: z.array(text),
  watchdog: text,
  ...each(number, "files", "skipped_lines", "turns", "tool_calls", "tool_errors", "compactions"),
  ...each(number, "active_s", "subagent_active_s"),
  skipped: z.array(map({ file: text, cause: text, lines: number, first_line: number })),
  other_files: z.array(map({ file: text, kind: text })),
  alerts_per_active_hour: estimate,
  by_diagnosis: z.record(text, map({ alerts: number, per_active_hour: estimate })),
  alerts,
  baseline: map({
    watchdog: text,
    alerts: number,
    ...each(estimate, "alerts_per_active_hour", "difference"),
    ...each(alerts, "added", "removed"),
  }).optional(),
});

const SCHEMAS: Record<string, z.ZodType> = { measure, compare, ablation, sweep, scan };

export function checkResult(file: string, kind: string, stored: unknown): void {
  const flaw = flawIn(stored, SCHEMAS[kind] ?? z.never());
  if (flaw !== undefined) throw new InputError(`${file}: ${flaw}. Copy the file again, or repeat its command.`);
}
