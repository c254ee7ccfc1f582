import { expect } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { TICK_S } from "../../src/protocol/alarm.js";
import type { Inputs } from "../../src/protocol/inputs.js";
import type { Telemetry } from "../../src/protocol/telemetry.js";
import { embeddedEngine } from "../../src/run/engine.js";
import { runOnce } from "../../src/run/run.js";
import { startWatchdogs } from "../../src/run/start-watchdogs.js";
import { DetectorHost } from "../../src/watchdog/detectors/host.js";
import { WatchdogFeed } from "../../src/watchdog/feed.js";

/** For each param of `default`, the value at which its rules fire at the first hint. */
export const HAIR_TRIGGERS = {
  heartbeat_gone: "11s",
  mcp_errors: 1,
  mcp_attempts: 1,
  mcp_drops: 1,
  mcp_call_limit: "1s",
  call_limit: "1s",
  command_limit: "1s",
  slow_call_factor: 0,
  bloat_growth: 0,
  bloat_left: 0,
  quick_refills: 1,
  denials: 1,
  mixed_denials: 1,
  errors_in_10: 1,
  stale_commits: 1,
  quiet_limit: "10s",
  long_turns: 1,
  loop_tokens: 0,
  loop_repeats: 2,
  slow_repeats: 2,
  refused_stops: 1,
  short_ack_wait: "24h",
  unschedulable_limit: "0s",
  silence_limit: "11s",
  blind_limit: "20s",
  stream_limit: "10s",
  provider_errors: 1,
  scattered_provider_errors: 1,
  failed_requests: 1,
  retrying_agents: 1,
  store_errors: 1,
  tool_failures: 1,
  any_failures: 1,
  invalid_calls: 1,
  overwrites: 1,
  failed_checks: 1,
  setbacks: 1,
  write_conflicts: 1,
  handovers: 2,
  nearly_done: 101,
  stall_limit: "10s",
};
export type Param = keyof typeof HAIR_TRIGGERS;

/** This many more alerts settle that a setting has a price, so it is tried on no further run. */
const ENOUGH_ALERTS = 25;

export interface Price {
  more_alerts: number;
  agent_days: number;
  /** In false alarms per agent-day, over `default`'s own. */
  price: number;
}

/**
 * What each hair trigger costs on `healthy`. Every setting reads the same telemetry and sends no remedy, so the
 * difference from `default` holds no chance but that of the look-alikes themselves.
 */
export async function priceHairTriggers(params: Param[], runs: number, hours: number): Promise<Map<Param, Price>> {
  const healthy = (watchdog: string, ...set: string[]) =>
    loadInputs({ scenario: "healthy", watchdog, set: [`scenario.duration=${hours}h`, ...set] });
  const [unwatched, baseline] = [healthy("none"), healthy("default")];
  const trials = params.map((param) => ({
    param,
    inputs: healthy("default", `watchdog.params.${param}=${HAIR_TRIGGERS[param]}`),
    more_alerts: 0,
    agent_days: 0,
  }));
  for (let seed = 1; seed <= runs; seed++) {
    const open = trials.filter(({ more_alerts }) => more_alerts < ENOUGH_ALERTS);
    if (open.length === 0) break;
    const ticks = await telemetryByTick(unwatched, seed);
    const usual = await countAlerts(baseline, ticks);
    for (const trial of open) {
      trial.more_alerts += (await countAlerts(trial.inputs, ticks)) - usual;
      trial.agent_days += (unwatched.fleet.agents.length * hours) / 24;
    }
  }
  return new Map(
    trials.map(({ param, more_alerts, agent_days }) => [
      param,
      { more_alerts, agent_days, price: more_alerts / agent_days },
    ]),
  );
}

export function expectEveryParamListed(): void {
  const { params } = loadInputs({ scenario: "healthy", watchdog: "default" }).watchdog;
  expect(Object.keys(HAIR_TRIGGERS).sort(), "each param of default needs a hair trigger").toEqual(
    Object.keys(params).sort(),
  );
}

/** Telemetry as it reaches a watchdog, which is not as the record has it. */
async function telemetryByTick(inputs: Inputs, seed: number): Promise<Telemetry[][]> {
  const engine = embeddedEngine(inputs.fleet);
  const ticks: Telemetry[][] = [];
  const arrived: Telemetry[] = [];
  engine.broker.bus.onTelemetry((event) => arrived.push(event));
  await runOnce(inputs, seed, { engine, observers: [{ onTick: () => ticks.push(arrived.splice(0)) }] });
  return ticks;
}

async function countAlerts(inputs: Inputs, ticks: Telemetry[][]): Promise<number> {
  const host = new DetectorHost(inputs);
  const watchdog = await startWatchdogs(inputs, { host, forks: [], injections: () => [], isDown: () => false });
  let alerts = 0;
  const feed = new WatchdogFeed(watchdog, () => alerts++);
  for (const [index, events] of ticks.entries()) {
    for (const event of events) feed.add(event);
    await feed.tick((index + 1) * TICK_S);
  }
  await host.close();
  return alerts;
}
