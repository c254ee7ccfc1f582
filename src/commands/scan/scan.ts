import { SIMULATOR_VERSION } from "../../package.js";
import { RESULT_VERSION } from "../../protocol/result.js";
import { compareWithBaseline, sortByTime, alertRateOf } from "./alert-rates.js";
import type { HistoryFile } from "../../telemetry/sources/files.js";
import { Playback } from "./playback.js";
import { readHistory, type ReadOptions } from "../../telemetry/sources/read-history.js";
import type { ScanResult } from "./result.js";
import { type WatchdogInputs, WatchdogRunner } from "./watchdog-runner.js";

export interface ScanOptions extends ReadOptions {
  /** The paths as the user typed them. They are only copied into the result. */
  paths: string[];
  watchdog: WatchdogInputs;
  baseline?: WatchdogInputs;
  contextWindow?: number;
}

/** Plays each agent's history to a watchdog, and to a baseline beside it. */
export async function scanFiles(files: readonly HistoryFile[], options: ScanOptions): Promise<ScanResult> {
  const runner = new WatchdogRunner(options.watchdog, options.signal);
  const baseline = options.baseline && new WatchdogRunner(options.baseline, options.signal);
  const runners = baseline ? [runner, baseline] : [runner];
  const closeAll = (): Promise<unknown> => Promise.all(runners.map((each) => each.close()));
  const playback = new Playback(runners, options.contextWindow);
  const summary = await readHistory(files, (items) => playback.play(items), options).catch(async (error) => {
    await closeAll().catch(() => undefined);
    throw error;
  });
  await closeAll();

  const { agentAlerts } = runner;
  const alerts = sortByTime(agentAlerts.flatMap((agent) => agent.alerts));
  const diagnoses = [...new Set(alerts.map(({ diagnosis }) => diagnosis))].sort();
  const rates = diagnoses.map((diagnosis) => {
    const matching = alerts.filter((alert) => alert.diagnosis === diagnosis);
    return [diagnosis, { alerts: matching.length, per_active_hour: alertRateOf(agentAlerts, diagnosis) }] as const;
  });
  return {
    kind: "scan",
    version: RESULT_VERSION,
    simulator: SIMULATOR_VERSION,
    paths: options.paths,
    watchdog: options.watchdog.watchdog.name,
    ...summary,
    alerts_per_active_hour: alertRateOf(agentAlerts),
    by_diagnosis: Object.fromEntries(rates),
    alerts,
    baseline: baseline && compareWithBaseline(options.baseline?.watchdog.name ?? "", baseline.agentAlerts, agentAlerts),
  };
}
