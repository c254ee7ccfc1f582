// Who watches a run: one watchdog, or in a fork one after another.
import { isDeepStrictEqual } from "node:util";
import type { Inputs, WatchdogSpec } from "../protocol/inputs.js";
import type { DetectorHost } from "../watchdog/detectors/host.js";
import { type Reaction, startWatchdog, type Watchdog } from "../watchdog/watchdog.js";
import type { ForkPoint } from "./forking.js";
import { startOracle } from "./oracle.js";
import type { Planting } from "./injection.js";

/** A watchdog that is down misses its ticks, which `oracle` never does. */
type Start = (plantings: Planting[], isDown: () => boolean) => Watchdog;

const SILENCE: Reaction = { alarms: [], orders: [] };

/** Starts the detectors, which may take a while, and gives what starts the watch once the faults are planted. */
export async function prepareWatch(
  { watchdog, fleet: { agents } }: Inputs,
  host: DetectorHost,
  forks: ForkPoint[],
  signal?: AbortSignal,
): Promise<Start> {
  const stages = [...forks.map((fork) => ({ spec: fork.before.watchdog, host: fork.host })), { spec: watchdog, host }];
  const shifts: { from_s: number; start: Start }[] = [];
  for (const [position, { spec, host }] of stages.entries()) {
    // A watchdog that a fork leaves as it is goes on, with all that its runbook has done.
    if (actAlike(spec, stages[position - 1]?.spec)) continue;
    const from_s = forks[position - 1]?.from_s ?? 0;
    const detectors = await host.start(agents, signal);
    const start: Start = (plantings, isDown) => {
      if (spec.kind !== "oracle") {
        const watch = startWatchdog(spec, agents, detectors, from_s);
        return (tick) => (isDown() ? SILENCE : watch(tick));
      }
      const oracle = startOracle(plantings);
      return (tick) => (tick.t < from_s ? SILENCE : oracle(tick));
    };
    shifts.push({ from_s, start });
  }
  return (plantings, isDown) => {
    const watchdogs = shifts.map(({ from_s, start }) => ({ from_s, watch: start(plantings, isDown) }));
    const [first] = watchdogs;
    if (first !== undefined && watchdogs.length === 1) return first.watch;
    return async (tick) => {
      const onDuty = watchdogs.findLastIndex(({ from_s }) => from_s <= tick.t);
      const reactions: Reaction[] = [];
      // Those that come later watch already, muted.
      for (const { watch } of watchdogs.slice(onDuty)) reactions.push(await watch(tick));
      return reactions[0] ?? SILENCE;
    };
  };
}

export function actAlike(one: WatchdogSpec, other: WatchdogSpec | undefined): boolean {
  const nameless = (spec: WatchdogSpec): unknown => JSON.parse(JSON.stringify({ ...spec, name: "", description: "" }));
  return other !== undefined && isDeepStrictEqual(nameless(one), nameless(other));
}
