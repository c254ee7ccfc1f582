import { expect, it } from "vitest";
import { formatRunSummary } from "../../src/commands/run/text.js";
import { inputsFor, recordRun, scratchFile } from "../support/runs.js";

it("counts false alarms under their rule, tripwire or detector, also where they share a name", async () => {
  const module = scratchFile("loud.mjs", 'export default () => () => [{ agent: "cto", diagnosis: "stale-git" }];');
  const watchdog = scratchFile("loud.yaml", {
    rules: { loud: { diagnosis: "unknown", when: "heartbeat.age_s < 1h" } },
    tripwires: { loud: { call: { tool: "*" } } },
    detectors: { mine: { module } },
    runbook: { "stale-git": [] },
  });
  const { result } = await recordRun(inputsFor({ duration: "9m", fleet: { agents: ["cto"] } }, { watchdog }), 1);
  expect(result.false_alarms_by_source).toEqual({ loud: 1, mine: 1, "tripwires.loud": expect.any(Number) });
  expect(formatRunSummary(result, { p99_s: 0, max_s: 0 }, "", "")).toMatch(/False alarms.*\d, from .*mine \(1\)/);
});
