import { expect, it, onTestFinished } from "vitest";
import { openLiveEngine } from "../../src/run/live-engine.js";
import { runOnce } from "../../src/run/run.js";
import { describeWithNats } from "../support/nats.js";
import { QUIET_FLEET } from "../support/quiet-fleet.js";
import { inputsFor } from "../support/runs.js";

const FAULTS = [
  { fault: "crash-loop", agent: "cto", at: "5s", with: { survives: "5s" } },
  { fault: "stop-hook-loop", agent: "ceo", at: "5s", with: { hook_time: "1s" } },
  { fault: "store-outage", agent: "cso", at: "5s", with: { share: "100%", pace: "sudden" } },
];

describeWithNats("faults on the live engine", () => {
  it.each([
    ["none", "open"],
    ["oracle", "recovered"],
  ])("end under %s as on the embedded engine: %s", async (watchdog, outcome) => {
    const fleet = { agents: ["cto", "ceo", "cso"], tasks: { load: "95%", length: "1m..2m", checkpoint_every: "30s" } };
    const inputs = inputsFor({ duration: "4m", horizon: "5m", fleet, faults: FAULTS }, { watchdog, set: QUIET_FLEET });
    const { signal } = new AbortController();
    const engine = await openLiveEngine(inputs.fleet, {
      speed: 240,
      nats: { nats: "local" },
      cluster: "embedded",
      signal,
    });
    onTestFinished(() => engine.close());
    for (const { incidents } of [await runOnce(inputs, 1, { engine }), await runOnce(inputs, 1)])
      expect(incidents.map((incident) => incident.outcome)).toEqual([outcome, outcome, outcome]);
  });
});
