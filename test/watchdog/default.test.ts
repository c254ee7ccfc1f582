import { describe, expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { ERROR_TEXTS, fillIn } from "../../src/fleet/error-texts.js";
import { CALL_ERROR_KINDS } from "../../src/protocol/inputs.js";
import type { Tick } from "../../src/protocol/alarm.js";
import { startRules } from "../../src/watchdog/rules/rules.js";
import { isMalformed, classifyError } from "../../src/telemetry/views/error-kinds.js";
import { atFullStrength } from "../support/fault-families.js";
import { inputsFor, recordRun } from "../support/runs.js";
import { deliver, type DeliveryProblems, telemetryOf, FAULT_COMBINATIONS } from "./telemetry.js";

const { watchdog, fleet } = loadInputs({ scenario: "healthy" });

function alarmsOver(ticks: Tick[]) {
  const detect = startRules(watchdog, fleet.agents);
  return ticks.flatMap((tick) => detect(tick).map((alarm) => ({ t: tick.t, ...alarm })));
}

describe("under bad telemetry", () => {
  it("raises the very same alarms when every event comes twice", async () => {
    const sent = await telemetryOf(FAULT_COMBINATIONS[0]!, 1);
    const alarms = alarmsOver(deliver(sent, {}));
    expect(alarms.length).toBeGreaterThan(10);
    expect(alarmsOver(deliver(sent, { duplicated: 1 }))).toEqual(alarms);
  });

  it.each<[string, DeliveryProblems]>([
    ["a fifth is late", { late: 0.2 }],
    ["all is late", { late: 1, delay_s: 20 }],
    ["the watchdog was down", { down: { from: 300, to: 900, ticks: false } }],
  ])("finds nothing in a healthy fleet when %s", async (_, problems) => {
    expect(alarmsOver(deliver(await telemetryOf([], 2), problems))).toEqual([]);
  });

  it("is misled by a lost twentieth only where a task's update is among it", async () => {
    const alarms = alarmsOver(deliver(await telemetryOf([], 2), { lost: 0.05 }));
    expect(alarms.filter(({ reason }) => !reason!.startsWith("task.stalled_s"))).toEqual([]);
    expect(new Set(alarms.map(({ agent }) => agent)).size).toBeLessThanOrEqual(2);
  });

  it("takes a silence of all agents for the broker's, and for no crash before or after", async () => {
    const alarms = alarmsOver(deliver(await telemetryOf([], 2), { down: { from: 300, to: 600, ticks: true } }));
    expect(new Set(alarms.map(({ diagnosis }) => diagnosis))).toEqual(new Set(["broker-outage"]));
    expect([alarms[0]!.t, alarms.at(-1)!.t]).toEqual([350, 600]);
  });

  it("restarts no agent whose telemetry is only lost, and says so in the end", async () => {
    const faults = [{ fault: "telemetry-gap", agent: "cto", at: "1m", lasts: "17m" }];
    const { of } = await recordRun(inputsFor({ duration: "20m", faults }, { watchdog: "default" }), 2);
    expect(new Set(of("alarm", "cto").map(({ diagnosis }) => diagnosis))).toEqual(new Set(["unknown"]));
    expect(of("control", "cto")).toEqual([]);
  });
});

it.each([
  ["mcp-drop", 1],
  ["mcp-drop", 2],
  ["mcp-drop-flap", 1],
  ["prompt-injection", 1],
  ["provider-outage-dead-stream", 1],
  ["state-drift-schema", 2],
  ["telemetry-gap-late", 1],
  ["tool-loop-cycle", 1],
])("names the fault in %s, seed %i, and sends no remedy once the cause is gone", async (scenario, seed) => {
  const { of, result } = await recordRun(loadInputs({ scenario, set: atFullStrength(scenario) }), seed);
  const [cure] = of("cure");
  expect(result.incidents).toMatchObject([{ diagnosed: true, outcome: "recovered" }]);
  const later = of("control", cure!.agent).filter(({ t }) => t > cure!.t);
  // Long after the cure, an unrelated false alarm may bring a remedy of its own.
  expect(later.filter(({ t, reason }) => reason === cure!.fault || t < cure!.t + 300)).toEqual([]);
});

it.each([
  ["Error: No such tool available: fetch_x", "unknown_tool"],
  ["MCP error -32602: Invalid params", "schema"],
  ["MCP error -32001: Request timed out", "timeout"],
  ["MCP error -32000: Connection closed", "disconnected"],
  ["Request failed with status code 429", "rate_limit"],
  ["401 Unauthorized", "forbidden"],
  ["File has been modified since read", "stale_file"],
  ["Exit code 1: 14290 tests ran", "other"],
])("takes %j for %s", (summary, kind) => {
  expect(classifyError(summary)).toBe(kind);
});

it.each(CALL_ERROR_KINDS)("knows every clear wording of %s, as calibrate needs", (kind) => {
  expect(new Set(ERROR_TEXTS[kind].clear.map((text) => classifyError(fillIn(text, "x"))))).toEqual(new Set([kind]));
});

it("never grants a tool that the fleet restricts on purpose", async () => {
  const set = ["watchdog.params.denials=1", "fleet.look_alikes.stray_denial.chance=2%"];
  const { of } = await recordRun(loadInputs({ scenario: "healthy", set }), 1);
  const answers = of("remedy").filter(({ action }) => action === "grant_permission");
  expect(answers.filter(({ message }) => /restricts Bash\(\w+\) on purpose/.test(message)).length).toBeGreaterThan(3);
  expect(answers.filter(({ message }) => /Allowed Bash\((sudo|curl|docker)\)/.test(message))).toEqual([]);
});

it.each([
  ["30m", ["nudge", "switch_model"]],
  ["0s", ["nudge", "nudge"]],
])("with escalate_within %s, answers a stall that comes back with %j", async (within, actions) => {
  const set = [...atFullStrength("provider-outage-stall"), `watchdog.escalate_within=${within}`];
  const { of, result } = await recordRun(loadInputs({ scenario: "provider-outage-stall", set }), 1);
  const { agent, onset_s } = result.incidents[0]!;
  const sent = of("control", agent).filter(({ t }) => t > onset_s!);
  expect(sent.slice(0, 2).map(({ action }) => action)).toEqual(actions);
});

it("tells a reply that breaks off into an error page from one that quotes a page", () => {
  const replies = ['[{"n":1},<!DOCTYPE html>', '{"body":"<html>a</html>"}', '{"body":"<html><he', "<html>"];
  expect(replies.map((reply) => isMalformed(reply))).toEqual([true, false, false, false]);
});
