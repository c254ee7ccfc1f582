import type { Alarm, Detector, Tick } from "../protocol/alarm.js";
import type { AgentIdentity, WatchdogSpec } from "../protocol/inputs.js";
import { startRules } from "./rules.js";
import { type Order, Runbook } from "./runbook.js";

export interface Reaction {
  alarms: Alarm[];
  orders: Order[];
}

export type Watchdog = (tick: Tick) => Reaction | Promise<Reaction>;

/**
 * Rules, the user's own detectors and the runbook as one. It waits only when there are detectors to wait for.
 * Before `mutedUntil` it only watches: it raises no alarm, and its runbook hears of none.
 */
export function startWatchdog(
  spec: WatchdogSpec,
  agents: readonly AgentIdentity[],
  detectors: Detector[],
  mutedUntil = 0,
): Watchdog {
  const rules = startRules(spec, agents);
  const runbook = new Runbook(spec.runbook);
  const react = (t: number, alarms: Alarm[]): Reaction => {
    if (t < mutedUntil) return { alarms: [], orders: [] };
    const orders: Order[] = [];
    for (const alarm of alarms) orders.push(...runbook.answer(t, alarm));
    return { alarms, orders };
  };

  if (detectors.length === 0) return (tick) => react(tick.t, rules(tick));
  return async (tick) => {
    const alarms = rules(tick);
    for (const detector of detectors) alarms.push(...(await detector(tick)));
    return react(tick.t, alarms);
  };
}
