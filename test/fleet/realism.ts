import { expect } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { median, recordRun, seedsFrom } from "../support/runs.js";

/** From 73 hours of public Claude Code sessions. */
const REAL = { calls_a_minute: 5.33, median_turn_s: 5.3, tokens_a_minute: 1710 };

/** Measures healthy agents from their telemetry alone, and holds them to the real ones. */
export async function checkRealism(seeds: number) {
  const inputs = loadInputs({ scenario: "healthy", watchdog: "none" });
  const turns_s = [];
  const sum = {
    beats: 0,
    active: 0,
    calls: 0,
    tokens: 0,
    gaps: 0,
    minutes: 0,
    quiet: 0,
    redelivered: 0,
    busyAtStart: 0,
  };
  for (const seed of seedsFrom(1, seeds)) {
    const { of } = await recordRun(inputs, seed);
    for (const { name } of inputs.fleet.agents) {
      // The messages that a process held come again after it has ended.
      if (!of("log", name).some(({ message }) => message.startsWith("Started")))
        sum.redelivered += of("inbox", name).filter(({ num_redelivered }) => num_redelivered > 0).length;
      const beats = of("heartbeat", name);
      const idleAt = beats.filter(({ status }) => status === "idle").map(({ t }) => t);
      const busy = (from: number, to: number) => !idleAt.some((t) => t >= from && t <= to);
      const steps = of("step", name).filter(({ t }) => t > 0);
      const calls = steps.filter(({ event_type }) => event_type === "tool_call");
      const turns = steps.filter(({ event_type }) => event_type === "turn");
      const minutes = seedsFrom(0, 60).filter((minute) => busy(minute * 60, minute * 60 + 60));
      const withCall = new Set(calls.map(({ t }) => Math.floor(t / 60)));
      turns_s.push(...turns.map(({ latency_ms }) => latency_ms! / 1000));
      sum.beats += beats.length;
      sum.active += beats.length - idleAt.length;
      sum.busyAtStart += Number(beats[0]!.status === "active");
      sum.calls += calls.length;
      sum.tokens += turns.reduce((total, { output_tokens }) => total + output_tokens!, 0);
      sum.gaps += steps.filter(({ t }, i) => i > 0 && t - steps[i - 1]!.t > 180 && busy(steps[i - 1]!.t, t)).length;
      sum.minutes += minutes.length;
      sum.quiet += minutes.filter((minute) => !withCall.has(minute)).length;
    }
  }
  const activeMinutes = sum.active / 6;
  const figures = {
    calls_a_minute: sum.calls / activeMinutes,
    median_turn_s: median(turns_s),
    tokens_a_minute: sum.tokens / activeMinutes,
    minutes_without_a_call: sum.quiet / sum.minutes,
    long_gaps_an_hour: sum.gaps / (activeMinutes / 60),
    busy: sum.active / sum.beats,
    busy_at_start: sum.busyAtStart / (seeds * inputs.fleet.agents.length),
    redeliveries: sum.redelivered,
  };
  const within = (name: keyof typeof figures, low: number, high: number) => {
    expect.soft(figures[name], name).toBeGreaterThanOrEqual(low);
    expect.soft(figures[name], name).toBeLessThanOrEqual(high);
  };
  for (const [name, real] of Object.entries(REAL)) within(name as keyof typeof REAL, real * 0.8, real * 1.2);
  within("minutes_without_a_call", 0.12, 0.22);
  within("long_gaps_an_hour", 0.45, 1.8);
  within("busy", 0.7, 0.8);
  within("busy_at_start", 0.65, 0.85);
  within("redeliveries", 0, 0);
  return figures;
}
