import { expect, it, onTestFinished } from "vitest";
import { openLiveEngine } from "../../src/run/live-engine.js";
import { runOnce } from "../../src/run/run.js";
import { describeWithNats } from "../support/nats.js";
import { QUIET_FLEET } from "../support/quiet-fleet.js";
import { inputsFor } from "../support/runs.js";

const FAULTS = [
  { fault: "crash-loop", with: { survives: "5s" } },
  { fault: "stop-hook-loop", with: { hook_time: "1s" } },
  { fault: "store-outage", with: { share: "100%", pace: "sudden" } },
  { fault: "tool-hang" },
  ...["one-server", "tools-gone"].map((mode) => ({ fault: "mcp-drop", with: { mode } })),
  ...["stall", "no-first-reply", "usage-limit", "login-expired"].map((mode) => ({
    fault: "provider-outage",
    with: { mode },
  })),
].map((entry, position) => ({ ...entry, agent: `backend-${position + 1}`, at: "5s" }));
const WRONG_REMEDY = [
  "watchdog.rules.stale-git={ when: heartbeat.age_s >= 0, for: 2m }",
  "watchdog.runbook.stale-git=[workspace_sync]",
];

describeWithNats("faults on the live engine", () => {
  it.each([
    ["none", "open", "none", []],
    ["a wrong remedy", "open", "none", WRONG_REMEDY],
    ["oracle", "recovered", "oracle", []],
  ])("end under %s as on the embedded engine: %s", async (_, outcome, watchdog, set) => {
    const fleet = {
      agents: { backend: { count: FAULTS.length } },
      tasks: { load: "95%", length: "1m..2m", checkpoint_every: "30s" },
      tools: { mcp__github__search_code: { weight: 60 } },
    };
    const scenario = { duration: "4m", horizon: "5m", fleet, faults: FAULTS };
    const inputs = inputsFor(scenario, { watchdog, set: [...QUIET_FLEET, ...set] });
    const { signal } = new AbortController();
    const engine = await openLiveEngine(inputs.fleet, {
      speed: 240,
      nats: { nats: "local" },
      cluster: "embedded",
      signal,
    });
    onTestFinished(() => engine.close());
    for (const { incidents } of [await runOnce(inputs, 1, { engine }), await runOnce(inputs, 1)])
      expect(incidents.map((incident) => incident.outcome)).toEqual(FAULTS.map(() => outcome));
  });
});
