import { loadInputs } from "../../config/inputs.js";
import { SIMULATOR_VERSION } from "../../package.js";
import { InputError } from "../../protocol/errors.js";
import { RESULT_VERSION } from "../../protocol/result.js";
import type { HistoryFile } from "../../telemetry/sources/files.js";
import type { HistoryItem } from "../../telemetry/sources/history-entry.js";
import { compareFigures, type Figures } from "./figures.js";
import type { HealthyHistory } from "./healthy-history.js";
import { Ladder, type LadderRow } from "./ladder.js";
import { judge, type Verdict } from "./verdict.js";
import { type Fit, fitFleet, type FitOptions } from "./fit/fit.js";
import { type AgentFit, type AgentFitOptions, type AgentFits, AgentSamples, fitAgents } from "./fit-agents.js";
import { StepSample } from "./fit/sample.js";
import type { SettingValue } from "./fit/setting.js";
import { readHistory, type ReadOptions } from "../../telemetry/sources/read-history.js";
import type { ReadSummary } from "../../telemetry/sources/read-summary.js";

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
  figures: Figures;
  ladder: LadderRow[];
  verdict: Verdict;
}

export interface Calibration extends Fit {
  summary: ReadSummary;
  real: StepSample;
  byAgent: AgentFits;
  ladder: LadderRow[];
}

export async function calibrateFiles(
  files: readonly HistoryFile[],
  options: ReadOptions & FitOptions & AgentFitOptions & Pick<HealthyHistory, "isHealthy"> = {},
): Promise<Calibration> {
  const healthy = loadInputs({ scenario: "healthy", watchdog: "none" });
  const real = new StepSample(healthy.fleet.tools);
  const agents = new AgentSamples(healthy.fleet.tools);
  const [realLadder, ladder] = [new Ladder(options.contextWindow), new Ladder(options.contextWindow)];
  const add = (all: readonly HistoryItem[]): Promise<void> => {
    const items = options.isHealthy ? all.filter(options.isHealthy) : all;
    real.add(items);
    agents.add(items);
    return realLadder.add(items);
  };
  const summary = await readHistory(files, add, options);
  if (real.turns === 0) {
    throw new InputError("These files hold no turn of a main session, so there is nothing to fit.");
  }
  const fit = await fitFleet(real, healthy, { ...options, ladder });
  const byAgent = await fitAgents(agents, healthy, fit.settings, options);
  return { summary, real, byAgent, ...fit, ladder: realLadder.compare(ladder) };
}

export function toCalibrateResult(
  { summary, settings, byAgent, real, simulated, ladder }: Calibration,
  locations: Pick<CalibrateResult, "paths" | "fleet_file" | "page">,
): CalibrateResult {
  const figures = compareFigures(real, simulated);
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
    figures,
    ladder,
    verdict: judge(ladder, figures),
  };
}
