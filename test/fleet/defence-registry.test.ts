import { expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { defences } from "../../src/fleet/defences/index.js";
import { storeRun } from "../commands/replay/support.js";
import { definitionFiles, registeredFiles } from "../support/registry.js";

it("has every defence's file, under the defence's name and in the order of its lines", () => {
  const files = defences.map(({ name }) => name.replaceAll("_", "-"));
  expect(files).toEqual(registeredFiles("src/fleet/defences"));
  expect(files.toSorted()).toEqual(definitionFiles("src/fleet/defences", "defineDefence"));
});

it("replays and forks a record that lacks a defence, as one from before that defence does", async () => {
  const inputs = loadInputs({ scenario: "tool-loop", fleet: "hardened" });
  delete inputs.fleet.defences.pinned_goals;
  const { replayer, events, fork } = await storeRun(inputs);
  expect((await replayer.repeat()).difference).toBeUndefined();

  expect((await replayer.plan(60, {})).changes).toEqual([]);
  expect((await fork(60)).events).toEqual(events);
  const { changes } = await replayer.plan(60, { set: ["fleet.defences.pinned_goals=true"] });
  expect(changes).toEqual([{ path: "fleet.defences.pinned_goals.enabled", from: false, to: true }]);
});

it("lets retries see what schema_validation makes of a garbled reply", async () => {
  const set = ["fleet.defences={retries: true, schema_validation: true}", "scenario.faults.0.with.mode=malformed"];
  const { events } = await storeRun(loadInputs({ scenario: "tool-failure", watchdog: "none", set }));
  expect(events).toContainEqual(
    expect.objectContaining({ type: "log", message: expect.stringMatching(/^Gave up on/) }),
  );
});
