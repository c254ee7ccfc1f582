import { SIMULATOR_VERSION } from "../../package.js";
import { RESULT_VERSION } from "../../protocol/result.js";
import { compareWithBaseline, inOrder, rateOf } from "./alert-rates.js";
import type { Found } from "../../telemetry/sources/files.js";
import { Playback } from "./playback.js";
import { readHistory, type ReadOptions } from "../../telemetry/sources/read-history.js";
import type { ScanResult } from "./result.js";
import { type WatchdogInputs, Watcher } from "./watcher.js";

export interface ScanOptions extends ReadOptions {
  /** What the user named, for the result. */
  paths: string[];
  watchdog: WatchdogInputs;
  baseline?: WatchdogInputs;
  contextWindow?: number;
}

/** Plays each agent's history to a watchdog, and to a baseline beside it. */
export async function scanFiles(files: readonly Found[], options: ScanOptions): Promise<ScanResult> {
  const watcher = new Watcher(options.watchdog, options.signal);
  const baseline = options.baseline && new Watcher(options.baseline, options.signal);
  const watchers = baseline ? [watcher, baseline] : [watcher];
  const closeAll = (): Promise<unknown> => Promise.all(watchers.map((each) => each.close()));
  const playback = new Playback(watchers, options.contextWindow);
  const reading = await readHistory(files, (items) => playback.play(items), options).catch(async (error) => {
    await closeAll().catch(() => undefined);
    throw error;
  });
  await closeAll();

  const { watched } = watcher;
  const alerts = inOrder(watched.flatMap((one) => one.alerts));
  const diagnoses = [...new Set(alerts.map(({ diagnosis }) => diagnosis))].sort();
  const rates = diagnoses.map((diagnosis) => {
    const own = alerts.filter((alert) => alert.diagnosis === diagnosis);
    return [diagnosis, { alerts: own.length, per_active_hour: rateOf(watched, diagnosis) }] as const;
  });
  return {
    kind: "scan",
    version: RESULT_VERSION,
    simulator: SIMULATOR_VERSION,
    paths: options.paths,
    watchdog: options.watchdog.watchdog.name,
    ...reading,
    alerts_per_active_hour: rateOf(watched),
    by_diagnosis: Object.fromEntries(rates),
    alerts,
    baseline: baseline && compareWithBaseline(options.baseline?.watchdog.name ?? "", baseline.watched, watched),
  };
}
