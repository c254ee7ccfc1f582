import { loadInputs } from "../../config/inputs.js";
import { SIMULATOR_VERSION } from "../../package.js";
import { InputError } from "../../protocol/errors.js";
import { RESULT_VERSION } from "../../protocol/result.js";
import { roundFigure } from "../../score/statistics/estimate.js";
import type { HistoryFile } from "../../telemetry/sources/files.js";
import type { HistoryItem } from "../../telemetry/sources/history-entry.js";
import { type Fit, fitFleet, type FitOptions } from "./fit/fit.js";
import { type AgentFit, type AgentFitOptions, type AgentFits, AgentSamples, fitAgents } from "./fit-agents.js";
import { StepSample } from "./fit/sample.js";
import type { SettingValue } from "./fit/setting.js";
import { readHistory, type ReadOptions } from "../../telemetry/sources/read-history.js";
import type { ReadSummary } from "../../telemetry/sources/read-summary.js";

const perMinute = (count: number, { active_s }: StepSample): number => (60 * count) / active_s;

/** The figures that are compared between real and simulated steps, keyed by their names in the result. */
export const FIGURES = {
  calls_per_minute: { label: "Calls a minute", unit: "count", of: (sample) => perMinute(sample.calls, sample) },
  turns_per_minute: { label: "Turns a minute", unit: "count", of: (sample) => perMinute(sample.turns, sample) },
  turn_median_s: { label: "Turn time, median", unit: "seconds", of: ({ turnTimes }) => turnTimes.quantile(0.5) },
  turn_p90_s: { label: "Turn time, p90", unit: "seconds", of: ({ turnTimes }) => turnTimes.quantile(0.9) },
  turn_p99_s: { label: "Turn time, p99", unit: "seconds", of: ({ turnTimes }) => turnTimes.quantile(0.99) },
  call_median_s: { label: "Call time, median", unit: "seconds", of: ({ callTimes }) => callTimes.quantile(0.5) },
  call_p90_s: { label: "Call time, p90", unit: "seconds", of: ({ callTimes }) => callTimes.quantile(0.9) },
  call_p99_s: { label: "Call time, p99", unit: "seconds", of: ({ callTimes }) => callTimes.quantile(0.99) },
  output_median_tokens: {
    label: "Output tokens, median",
    unit: "count",
    of: ({ outputTokens }) => outputTokens.quantile(0.5),
  },
  output_p90_tokens: {
    label: "Output tokens, p90",
    unit: "count",
    of: ({ outputTokens }) => outputTokens.quantile(0.9),
  },
  growth_median_tokens: { label: "Context growth, median", unit: "count", of: ({ growths }) => growths.quantile(0.5) },
  growth_p90_tokens: { label: "Context growth, p90", unit: "count", of: ({ growths }) => growths.quantile(0.9) },
  failed_share: { label: "Calls that fail", unit: "share", of: ({ errors }) => errors.failed / errors.count },
} satisfies Record<string, { label: string; unit: "count" | "seconds" | "share"; of: (sample: StepSample) => number }>;

export type FigureName = keyof typeof FIGURES;

/** What `calibrate` prints with --json. */
export interface CalibrateResult extends ReadSummary {
  kind: "calibrate";
  version: typeof RESULT_VERSION;
  simulator: string;
  paths: string[];
  fleet_file: string;
  page: string;
  /** Times are in seconds, and shares from 0 to 1. */
  fitted: { path: string; value: SettingValue; samples: number }[];
  kept_defaults: { path: string; samples: number; needs: number }[];
  /** The busiest first. Empty if all steps have one agent's name, as in transcripts. */
  agents: AgentFit[];
  figures: Record<FigureName, { real: number | null; simulated: number | null }>;
}

export interface Calibration extends Fit {
  summary: ReadSummary;
  real: StepSample;
  byAgent: AgentFits;
}

export async function calibrateFiles(
  files: readonly HistoryFile[],
  options: ReadOptions & FitOptions & AgentFitOptions = {},
): Promise<Calibration> {
  const healthy = loadInputs({ scenario: "healthy", watchdog: "none" });
  const real = new StepSample(healthy.fleet.tools);
  const agents = new AgentSamples(healthy.fleet.tools);
  const add = (items: readonly HistoryItem[]): void => {
    real.add(items);
    agents.add(items);
  };
  const summary = await readHistory(files, add, options);
  if (real.turns === 0) {
    throw new InputError("These files hold no turn of a main session, so there is nothing to fit.");
  }
  const fit = await fitFleet(real, healthy, options);
  const byAgent = await fitAgents(agents, healthy, fit.settings, options);
  return { summary, real, byAgent, ...fit };
}

export function toCalibrateResult(
  { summary, settings, byAgent, real, simulated }: Calibration,
  locations: Pick<CalibrateResult, "paths" | "fleet_file" | "page">,
): CalibrateResult {
  const figures = Object.entries(FIGURES).map(([name, { of }]) => [
    name,
    { real: roundFigure(of(real)), simulated: roundFigure(of(simulated)) },
  ]);
  return {
    kind: "calibrate",
    version: RESULT_VERSION,
    simulator: SIMULATOR_VERSION,
    ...locations,
    ...summary,
    agents: byAgent.agents,
    fitted: settings.flatMap(({ path, value, samples }) =>
      value === undefined ? [] : { path: path.join("."), value, samples },
    ),
    kept_defaults: settings.flatMap(({ path, value, samples, needs }) =>
      value === undefined ? { path: path.join("."), samples, needs } : [],
    ),
    figures: Object.fromEntries(figures) as CalibrateResult["figures"],
  };
}
