// Who gets the credit, in whole runs.
import { expect, it } from "vitest";
import { type InputChoices, loadInputs } from "../../src/config/inputs.js";
import { runOnce } from "../../src/run/run.js";
import { inputsFor, recordRun, seedsFrom } from "../support/runs.js";

async function incidentsWithOnset(choices: InputChoices, seeds: number) {
  const inputs = loadInputs(choices);
  const runs = await Promise.all(seedsFrom(1, seeds).map((seed) => runOnce(inputs, seed)));
  return runs.flatMap(({ incidents }) => incidents).filter(({ onset_s }) => onset_s !== null);
}

it("credits the MCP supervisor with the hang that it ends", async () => {
  const incidents = await incidentsWithOnset({ scenario: "mcp-drop-hang", fleet: "published", watchdog: "none" }, 5);
  expect(new Set(incidents.map(({ recovered_by }) => recovered_by))).toEqual(new Set(["defence"]));
});

it("lets oracle detect every ping-pong, though an agent is in several at once", async () => {
  const set = ["scenario.faults.0.agent=all"];
  const incidents = await incidentsWithOnset({ scenario: "ping-pong", watchdog: "oracle", set }, 5);
  expect(incidents.length).toBeGreaterThan(20);
  expect(incidents.filter(({ detect_s }) => detect_s === null)).toEqual([]);
});

it("charges a restart of a healthy agent to whoever sent it", async () => {
  const { result } = await recordRun(inputsFor({ duration: "20m" }), 1, (event, { control }) => {
    if (event.type === "rollout" && event.t === 0) control(event.agent, { action: "restart", name: "Ada" }, 600);
  });
  expect(result.lost_time.length).toBeGreaterThan(3);
  for (const entry of result.lost_time) expect(entry).toMatchObject({ t: 600, action: "restart", name: "Ada" });
});
