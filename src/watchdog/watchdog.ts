import { type Alarm, type Detector, type Tick, TICK_S } from "../protocol/alarm.js";
import type { AgentIdentity, WatchdogSpec } from "../protocol/inputs.js";
import { startRules } from "./rules/rules.js";
import { type RemedyRequest, Runbook } from "./runbook.js";

export interface WatchdogOutput {
  alarms: Alarm[];
  remedies: RemedyRequest[];
}

export type Watchdog = (tick: Tick) => WatchdogOutput | Promise<WatchdogOutput>;

/**
 * Combines the rules, the user's own detectors and the runbook. The watchdog is async only when there are detectors.
 * Before `mutedUntil` it reads telemetry, but raises no alarm and passes none to the runbook.
 */
export function startWatchdog(
  spec: WatchdogSpec,
  agents: readonly AgentIdentity[],
  detectors: Detector[],
  mutedUntil = 0,
): Watchdog {
  const rules = startRules(spec, agents);
  const runbook = new Runbook(spec.runbook, spec.escalate_within);
  const react = (tick: Tick, alarms: Alarm[]): WatchdogOutput => {
    if (tick.t < mutedUntil) return { alarms: [], remedies: [] };
    const remedies: RemedyRequest[] = [];
    for (const alarm of alarms) remedies.push(...runbook.respond(tick.t, alarm, telemetryDelay_s(alarm.agent, tick)));
    return { alarms, remedies };
  };

  if (detectors.length === 0) return (tick) => react(tick, rules(tick));
  return async (tick) => {
    const alarms = rules(tick);
    for (const detector of detectors) alarms.push(...(await detector(tick)));
    return react(tick, alarms);
  };
}

/** How late the agent's telemetry is: by how much its newest event in this tick is older than the tick's start. */
function telemetryDelay_s(agent: string, { t, events }: Tick): number {
  let newest = -Infinity;
  for (const event of events) if (event.agent === agent) newest = Math.max(newest, event.t);
  return newest === -Infinity ? 0 : Math.max(0, t - TICK_S - newest);
}
