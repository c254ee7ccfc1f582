import { expect, it } from "vitest";
import { loadInputs } from "../../../src/config/inputs.js";
import { specOfAgent } from "../../../src/fleet/agent/own-settings.js";
import { Random } from "../../../src/sim/random.js";
import { workFolder } from "../../study/folders.js";

const { cli, path, write } = workFolder();

function stepsOf(agent: string, turns: number, turn_s: number, tools: string[]): string[] {
  const random = new Random(agent);
  const around = (median: number) => random.logNormal({ median, sigma: 0.4, max: Infinity });
  let t = 0;
  return Array.from({ length: turns }, (_, turn) => {
    const [took_s, call_id, tool_name] = [around(turn_s), `${turn}`, random.pick(tools)];
    return [
      { event_type: "turn", t: (t += took_s), latency_ms: 1000 * took_s, output_tokens: Math.round(around(50)) },
      { event_type: "tool_call", t, call_id, tool_name },
      { event_type: "tool_result", t: (t += around(1)), call_id },
    ].map((step) => JSON.stringify({ agent, ...step }));
  }).flat();
}

it("fits each agent of a step log that has enough turns, under a name that a fleet may have", async () => {
  const lines = [
    ...stepsOf("DevOps 2", 400, 10, ["Bash", "Read", "Fetch", "mcp__cloud__plan"]),
    ...stepsOf("Café/Desk", 350, 2, ["Bash", "Read", "fetch"]),
    ...["all", "cafe desk", "調査"].flatMap((agent, position) => stepsOf(agent, 20 - position, 10, ["Read"])),
  ];
  write("steps.jsonl", lines.join("\n"));
  const { code, stdout } = await cli("calibrate steps.jsonl --out ours.yaml");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/DevOps 2 \(as \S+\) +400 +\d+ values fitted/)]);
  expect(stdout).toMatch(/all \(as all-2\) +20 +none: too little data, 300 turns needed/);

  const { fleet } = loadInputs({ scenario: "healthy", fleet: path("ours.yaml") });
  expect(fleet.agents.map(({ role }) => role)).toEqual(["devops", "backend", "backend", "backend", "backend"]);
  expect(fleet.agents.map(({ name }) => name).slice(1)).toEqual(["cafe-desk", "all-2", "cafe-desk-2", "agent"]);
  const [slow, quick, unfitted] = fleet.agents.map((agent) => specOfAgent(fleet, agent));
  expect(slow!.model.latency.median).toBeGreaterThan(4 * quick!.model.latency.median);
  expect([slow, quick].map((spec) => spec!.tools.mcp__cloud__plan!.weight > 0)).toEqual([true, false]);
  expect(unfitted).toEqual(fleet);
});
