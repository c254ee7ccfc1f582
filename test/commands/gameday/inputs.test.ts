import fc from "fast-check";
import { expect, it } from "vitest";
import { loadExerciseInputs } from "../../../src/commands/gameday/inputs.js";
import { builtIns, expandScenarios } from "../../../src/config/built-ins.js";
import { loadInputs } from "../../../src/config/inputs.js";
import { drawRandomFaults } from "../../../src/commands/gameday/random-scenario.js";
import { runOnce } from "../../../src/run/run.js";
import { seedsFrom } from "../../support/runs.js";

const flags = { listen: "127.0.0.1" };

it("draws a surprise from its seed: distinct faults on distinct agents, early enough to be cured", () => {
  const inputs = loadInputs({ scenario: "healthy" });
  const holds = fc.property(fc.nat(), fc.integer({ min: 0, max: 7 }), (seed, count) => {
    const drawn = drawRandomFaults(inputs, count, seed);
    expect(drawRandomFaults(inputs, count, seed)).toEqual(drawn);
    expect(new Set(drawn.map(({ fault }) => fault)).size).toBe(count);
    expect(new Set(drawn.flatMap(({ agent }) => agent)).size).toBe(count);
    for (const { at } of drawn) expect(at!.max).toBeLessThan(inputs.scenario.duration * 0.61);
  });
  fc.assert(holds, { seed: 1, numRuns: 50 });
  expect(drawRandomFaults(inputs, 3, 1)).not.toEqual(drawRandomFaults(inputs, 3, 2));
});

it("has no watchdog unless one is named, and refuses what cannot make an exercise", () => {
  const { scenario, watchdog } = loadExerciseInputs(undefined, { ...flags, duration: "30 min" }, 1);
  expect([scenario.name, scenario.duration, scenario.faults.length, watchdog.name]).toEqual([
    "surprise",
    1800,
    2,
    "none",
  ]);
  expect(() => loadExerciseInputs("mcp-drop", { ...flags, incidents: 2 }, 1)).toThrow(/Give one of them/);
  expect(() => loadExerciseInputs("core", flags, 1)).toThrow(/one scenario/);
  expect(() => loadExerciseInputs("mcp-drop", { ...flags, watchdog: "oracle" }, 1)).toThrow(/tell the responders/);
});

it.each(builtIns("exercise"))("keeps $name out of all, and its faults take hold in time", async ({ name }) => {
  expect(expandScenarios(["all"])).not.toContain(name);
  const inputs = loadExerciseInputs(name, flags, 1);
  expect(inputs.scenario).toMatchObject({ briefing: expect.any(String), hints: expect.any(Array) });
  const incidents = [];
  for (const seed of seedsFrom(1, 10))
    incidents.push(...(await runOnce(inputs, seed, { endsAtDuration: true })).incidents);
  const early = incidents.filter(({ onset_s }) => onset_s !== null && onset_s < inputs.scenario.duration - 300);
  expect(early.length / incidents.length).toBeGreaterThan(0.8);
});
