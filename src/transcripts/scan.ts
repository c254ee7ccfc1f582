import { SIMULATOR_VERSION } from "../package.js";
import { RESULT_VERSION } from "../protocol/result.js";
import { inferCountDifference, inferRate } from "../score/statistics/counts.js";
import { type Estimate, toEstimate } from "../score/statistics/estimate.js";
import { Recent } from "../watchdog/signals/history.js";
import { STEPS_BEFORE_AN_ALERT, toAlertSteps } from "./alert-steps.js";
import type { Agent, Entry, Item } from "./entry.js";
import type { Found } from "./files.js";
import { readHistory, type ReadOptions } from "./read.js";
import { Replay } from "./replay.js";
import type { BaselineComparison, ScanAlert, ScanResult } from "./scan-result.js";
import { talliesOf, type Watch, type WatchdogInputs, type Watched, Watcher } from "./watcher.js";

/** Two watchdogs' alerts are the same one if they agree in diagnosis, and come within this of each other. */
const SAME_ALERT_S = 120;

export interface ScanOptions extends ReadOptions {
  /** What the user named, for the result. */
  paths: string[];
  watchdog: WatchdogInputs;
  baseline?: WatchdogInputs;
  contextWindow?: number;
}

interface Followed {
  replay: Replay;
  recent: Recent<Entry>;
  watches: Watch[];
  active_s: number;
}

/** Plays each agent's history to a watchdog, and to a baseline beside it. */
export async function scanFiles(files: readonly Found[], options: ScanOptions): Promise<ScanResult> {
  const watcher = new Watcher(options.watchdog, options.signal);
  const baseline = options.baseline && new Watcher(options.baseline, options.signal);
  const watchers = baseline ? [watcher, baseline] : [watcher];
  const closeAll = (): Promise<unknown> => Promise.all(watchers.map((each) => each.close()));
  const reading = await readHistory(files, follow(watchers, options.contextWindow), options).catch(async (error) => {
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
    baseline: baseline && compare(options.baseline?.watchdog.name ?? "", baseline.watched, watched),
  };
}

function follow(watchers: Watcher[], contextWindow: number | undefined): (items: readonly Item[]) => Promise<void> {
  const agents = new Map<Agent, Followed>();
  const start = async (first: Entry): Promise<Followed> => {
    const [replay, recent] = [new Replay(first, contextWindow), new Recent<Entry>(STEPS_BEFORE_AN_ALERT)];
    const witness = { agent: first.agent, origin: replay.origin, recentSteps: () => toAlertSteps(recent.values) };
    const followed: Followed = { replay, recent, watches: [], active_s: 0 };
    for (const watcher of watchers) followed.watches.push(await watcher.start(witness));
    agents.set(first.agent, followed);
    return followed;
  };
  const end = async (agent: Agent): Promise<void> => {
    const { replay, watches, active_s } = agents.get(agent) as Followed;
    agents.delete(agent);
    for (const watch of watches) {
      await watch.tick(replay.lastTick());
      watch.end(active_s);
    }
  };

  return async (items) => {
    for (const item of items) {
      if ("ended" in item) {
        await end(item.ended);
        continue;
      }
      const followed = agents.get(item.agent) ?? (await start(item));
      for (let tick; (tick = followed.replay.tickBefore(item));) {
        for (const watch of followed.watches) {
          const answer = watch.tick(tick);
          if (answer !== undefined) await answer;
        }
      }
      followed.replay.add(item);
      followed.recent.add(item);
      followed.active_s += item.worked_s;
    }
  };
}

/** Alerts come in bursts, so the interval takes an agent's whole history as its unit. */
function rateOf(watched: readonly Watched[], diagnosis?: string): Estimate {
  return toEstimate(inferRate(talliesOf(watched, diagnosis)));
}

function inOrder(alerts: ScanAlert[]): ScanAlert[] {
  return alerts.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

function compare(watchdog: string, before: Watched[], after: Watched[]): BaselineComparison {
  const onlyIn = (one: Watched[], other: Watched[]): ScanAlert[] =>
    inOrder(one.flatMap(({ alerts }, agent) => unmatched(alerts, other[agent]?.alerts ?? [])));
  return {
    watchdog,
    alerts: before.reduce((sum, { alerts }) => sum + alerts.length, 0),
    alerts_per_active_hour: rateOf(before),
    difference: toEstimate(inferCountDifference(talliesOf(before), talliesOf(after), inferRate)),
    added: onlyIn(after, before),
    removed: onlyIn(before, after),
  };
}

/** Those of one agent's alerts that have no counterpart of their own among `others`. Both are in order of time. */
function unmatched(alerts: ScanAlert[], others: ScanAlert[]): ScanAlert[] {
  const startOf = (alert: ScanAlert): number => Date.parse(alert.at) / 1000;
  const endOf = (alert: ScanAlert): number => startOf(alert) + alert.held_s + SAME_ALERT_S;
  const waiting = new Map<string, ScanAlert[]>(others.map(({ diagnosis }) => [diagnosis, []]));
  for (const other of others.toReversed()) waiting.get(other.diagnosis)?.push(other);
  return alerts.filter((alert) => {
    const rest = waiting.get(alert.diagnosis) ?? [];
    let next = rest.at(-1);
    for (; next !== undefined && endOf(next) < startOf(alert); next = rest.at(-1)) rest.pop();
    return next === undefined || startOf(next) > endOf(alert) || rest.pop() === undefined;
  });
}
