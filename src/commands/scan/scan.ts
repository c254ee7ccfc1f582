import { SIMULATOR_VERSION } from "../../package.js";
import { RESULT_VERSION } from "../../protocol/result.js";
import { compareWithBaseline, sortByTime, alertRateOf } from "./alert-rates.js";
import type { HistoryFile } from "../../telemetry/sources/files.js";
import { playHistory, type PlayOptions } from "../../run/history/play-history.js";
import type { ScanResult } from "./result.js";
import type { WatchdogInputs } from "../../run/history/watchdog-runner.js";

export interface ScanOptions extends PlayOptions {
  /** The paths as the user typed them. They are only copied into the result. */
  paths: string[];
  watchdog: WatchdogInputs;
  baseline?: WatchdogInputs;
}

/** Plays each agent's history to a watchdog, and to a baseline beside it. */
export async function scanFiles(files: readonly HistoryFile[], options: ScanOptions): Promise<ScanResult> {
  const { watchdog, baseline } = options;
  const { summary, byWatchdog } = await playHistory(files, baseline ? [watchdog, baseline] : [watchdog], options);
  const [agentAlerts = [], baselineAlerts = []] = byWatchdog;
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
    watchdog: watchdog.watchdog.name,
    ...summary,
    alerts_per_active_hour: alertRateOf(agentAlerts),
    by_diagnosis: Object.fromEntries(rates),
    alerts,
    baseline: baseline && compareWithBaseline(baseline.watchdog.name, baselineAlerts, agentAlerts),
  };
}
