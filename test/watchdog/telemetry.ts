import seedrandom from "seedrandom";
import { TICK_S, type Tick } from "../../src/protocol/alarm.js";
import { type Telemetry, telemetrySchemas } from "../../src/protocol/telemetry.js";
import { inputsFor, recordRun } from "../support/runs.js";

const DURATION_S = 1500;
const on = (agent: string, at: string, fault: string, options = {}) => ({ fault, agent, at, with: options });

/** Faults that strike together, so that one run moves many signals. */
export const FAULT_COMBINATIONS = [
  [
    on("cto", "1m", "mcp-drop", { mode: "flap" }),
    on("ceo", "1m", "tool-loop", { mode: "cycle" }),
    on("backend", "2m", "pod-crash", { mode: "frozen" }),
    on("cso", "1m", "context-bloat", { tokens_per_turn: 20_000 }),
    on("devops", "1m", "pvc-rollout-deadlock"),
    on("frontend", "1m", "permission-denied"),
    on("all", "12m", "provider-outage"),
  ],
  [
    on("cto", "1m", "prompt-injection", { mode: "description" }),
    on("ceo", "1m", "tool-failure", { mode: "malformed" }),
    on("backend", "1m", "state-drift"),
    on("cso", "1m", "tool-hallucination"),
    on("devops", "1m", "premature-stop", { mode: "gives-up" }),
    on("frontend", "1m", "truncated-observation", { chance: 1, leaps: 1 }),
    on("all", "14m", "store-outage"),
  ],
  [
    on("cto", "1m", "ping-pong"),
    on("ceo", "1m", "mcp-drop", { mode: "hang" }),
    on("backend", "1m", "tool-hallucination", { mode: "wrong-tool" }),
    on("cso", "1m", "stale-git"),
    on("devops", "1m", "pod-crash"),
    on("frontend", "1m", "provider-outage", { mode: "dead-stream" }),
    on("all", "5m", "ack-wait-cascade"),
  ],
];

/** All the telemetry that the agents sent in a run under `default`. */
export async function telemetryOf(faults: object[], seed: number) {
  const { events } = await recordRun(
    inputsFor({ duration: `${DURATION_S}s`, horizon: "1m", faults }, { watchdog: "default" }),
    seed,
  );
  return events.filter(({ type }) => Object.hasOwn(telemetrySchemas, type)) as Telemetry[];
}

export interface DeliveryProblems {
  seed?: number;
  /** `lost`, `late` and `duplicated` are shares of the events. */
  lost?: number;
  late?: number;
  duplicated?: number;
  delay_s?: number;
  /** A time in which nothing arrives, and in which the watchdog may not even tick. */
  down?: { from: number; to: number; ticks: boolean };
}

/** The ticks that a watchdog gets. */
export function deliver(
  events: Telemetry[],
  { seed, lost = 0, late = 0, duplicated = 0, delay_s = 120, down }: DeliveryProblems,
) {
  const random = seedrandom(String(seed));
  const isDown = (t: number) => down !== undefined && t > down.from && t <= down.to;
  const ticks = Array.from({ length: DURATION_S / TICK_S }, (_, at) => ({
    t: TICK_S * (at + 1),
    events: [] as Telemetry[],
  }));
  for (const event of events) {
    for (let copies = random() < duplicated ? 2 : 1; copies > 0; copies--) {
      const arrives = event.t + (random() < late ? delay_s : 0);
      if (random() < lost || isDown(arrives)) continue;
      ticks[Math.max(0, Math.ceil(arrives / TICK_S) - 1)]?.events.push({ ...event });
    }
  }
  return ticks.filter(({ t }) => down?.ticks !== false || !isDown(t)) as Tick[];
}
