import { join } from "node:path";
import { Command } from "commander";
import { expect, it } from "vitest";
import { declareCommands, loadCommands } from "../../src/commands/index.js";
import { expandScenarios } from "../../src/config/built-ins.js";
import { loadInputs } from "../../src/config/inputs.js";
import { planCompare } from "../../src/commands/compare/compare.js";
import { scratchFile } from "../support/runs.js";
import { text } from "./support.js";
import { surface } from "./surface.js";

const PROMISED = join(import.meta.dirname, "surface.txt");

it("has every name in surface.txt, and no name that is not there", async () => {
  const [promised, present] = [text(PROMISED).split("\n").filter(Boolean), new Set(surface())];
  const gone = promised.filter((line) => !present.has(line));
  expect(gone, "These are promised. A better name can only be added beside the old one").toEqual([]);
  await expect(`${[...present].sort().join("\n")}\n`).toMatchFileSnapshot(
    PROMISED,
    "To promise the new names for good, run: npx vitest run test/promises/surface --update",
  );
});

it.each([
  ...["live", "embedded"].map((engine) => `run healthy --engine ${engine}`),
  ...["kind", "local", "embedded"].map((cluster) => `run healthy --cluster ${cluster}`),
  ...["scenarios", "exercises", "watchdogs", "fleets", "faults", "actions", "signals"].map((what) => `list ${what}`),
  "run healthy --seed 0 --speed 0.5 --set a=1 --set b=2",
  "cluster up",
  "cluster down",
])("accepts `%s`", async (command) => {
  let performed = false;
  const program = new Command().exitOverride();
  declareCommands(program, await loadCommands(), async () => void (performed = true));
  await program.parseAsync(command.split(" "), { from: "user" });
  expect(performed).toBe(true);
});

it("keeps `core` as it is", () => {
  expect(expandScenarios(["core"])).toEqual([
    "healthy",
    "mcp-drop",
    "context-bloat",
    "permission-denied",
    "stale-git",
    "reasoning-loop",
    "ack-wait-cascade",
    "pvc-rollout-deadlock",
  ]);
});

it("keeps the defaults of a scenario and of the gate", () => {
  expect(loadInputs({ scenario: scratchFile("bare.yaml", "faults: [mcp-drop]") })).toMatchObject({
    scenario: { name: "bare", duration: 3600, horizon: 2700, speed: 120, faults: [{ agent: "random" }] },
    fleet: { name: "standard" },
    watchdog: { name: "default" },
  });
  expect(planCompare("healthy", { candidate: "none" }).plan).toMatchObject({
    first_seed: 1,
    seeds: 300,
    margins: {
      mttd_s: { amount: 10, of_baseline: 0.1 },
      mttr_s: { amount: 10, of_baseline: 0.1 },
      new_misses: { amount: 0.02, of_baseline: 0 },
      broken_trajectories: { amount: 0.02, of_baseline: 0 },
      false_alarms_per_agent_day: { amount: 0.5, of_baseline: 0 },
      manual_takeovers: { amount: 0.05, of_baseline: 0 },
      useful_work: { amount: 0.005, of_baseline: 0 },
    },
  });
});
