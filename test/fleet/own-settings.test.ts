import { expect, test } from "vitest";
import { checkChanges } from "../../src/commands/replay/fork-changes.js";
import { forkInputs } from "../../src/commands/replay/fork-inputs.js";
import { changesOf, formatForkChange } from "../../src/commands/shared/fork-diff.js";
import { loadInputs } from "../../src/config/inputs.js";
import { runOnce } from "../../src/run/run.js";
import { DetectorHost } from "../../src/watchdog/detectors/host.js";
import { inputsFor, median, type RecordedRun, recordRun, seedsFrom } from "../support/runs.js";

const time = { median: "1s", sigma: 0.5, max: "10s" };
const standardTools = Object.keys(loadInputs({ scenario: "healthy" }).fleet.tools);
const tool = (kind: string) => ({ kind, weight: 10, fails: "5%", time });
/** It shares no tool with the others, and has none that edits. */
const marketing = {
  model: {
    name: "small",
    latency: { median: "0.3s" },
    tokens_per_second: 2000,
    output_usd_per_million: 0,
    input_usd_per_million: 0,
  },
  context: { window: 1_000_000 },
  tasks: { length: "3m..8m" },
  tools: { ...Object.fromEntries(standardTools.map((name) => [name, null])), Shell: tool("shell"), View: tool("read") },
};
const fleet = { agents: ["cto", "marketing"], roles: { marketing }, tasks: { handed_over: "100%", stage: "1m..2m" } };

const steps = (run: RecordedRun, agent: string, type: string) =>
  run.of("step", agent).filter(({ event_type }) => event_type === type);
const distinct = (values: unknown[]) => [...new Set(values)].sort();

test("each agent works with its own model, window, tasks and tools, on tasks that it takes over too", async () => {
  const run = await recordRun(inputsFor({ duration: "6h", fleet }), 1);
  const turns = (agent: string, of: string) =>
    steps(run, agent, "turn").filter(({ trace_id }) => trace_id?.startsWith(of));
  for (const of of ["CTO", "MARKETING"]) {
    expect(distinct(turns("marketing", of).map(({ model, cost_usd }) => `${model} ${cost_usd}`))).toEqual(["small 0"]);
    expect(median(turns("marketing", of).map(({ latency_ms }) => latency_ms!))).toBeLessThan(1500);
    expect(median(turns("cto", of).map(({ latency_ms }) => latency_ms!))).toBeGreaterThan(2500);
  }
  const worked = (agent: string) =>
    distinct(steps(run, agent, "tool_result").flatMap(({ tool_name, is_error }) => (is_error ? [] : tool_name)));
  expect(worked("marketing")).toEqual(["Shell", "View"]);
  expect(standardTools).toEqual(expect.arrayContaining(worked("cto")));
  const windows = (agent: string) =>
    distinct(run.of("status", agent).map(({ context_stats }) => context_stats.context_window_max_tokens));
  expect([windows("cto"), windows("marketing")]).toEqual([[200_000], [1_000_000]]);
  const tasks = distinct(run.of("task").map(({ task_id }) => task_id)) as string[];
  expect(tasks.filter((id) => id.startsWith("MARKETING")).length).toBeGreaterThan(0.7 * tasks.length);
  expect(run.of("false_completion")).toEqual([]);
});

test.each([
  ["mcp-drop", {}, "an MCP server"],
  ["mcp-drop", { server: "github" }, 'the MCP server "github"'],
  ["tool-failure", {}, "an MCP tool"],
  ["prompt-injection", {}, "an MCP tool"],
  ["permission-denied", { tool: "Edit" }, 'the tool "Edit"'],
  ["tool-hallucination", { mode: "wrong-tool" }, "a second tool of kind edit"],
])("%s with %j strikes only agents that have its tools", async (fault, options, missing) => {
  const on = (agent: string) =>
    inputsFor({ duration: "1m", horizon: "1m", fleet, faults: [{ fault, agent, with: options }] });
  expect(() => on("marketing")).toThrow(`${fault} needs ${missing}, which the agent "marketing" lacks; write random`);
  for (const inputs of [on("random"), on("all")]) {
    for (const seed of seedsFrom(1, 4)) {
      expect((await recordRun(inputs, seed)).of("planned").map(({ agent }) => agent)).toEqual(["cto"]);
    }
  }
});

test("a scenario may name a tool that only one role has", () => {
  const denied = (name: string) => inputsFor({ fleet, faults: [{ fault: "permission-denied", with: { tool: name } }] });
  expect(denied("View").scenario.faults).toHaveLength(1);
  expect(() => denied("Browse")).toThrow(/has no tool "Browse".*View/);
});

test("a fork changes the model of a role, of agents with a count and of the fleet, but nobody's tools", async () => {
  const before = inputsFor({ duration: "2h", fleet: { agents: { cto: {}, ceo: {}, backend: { count: 2 } } } });
  const set = ["fleet.roles.cto.model.name=a", "fleet.agents.backend.model.name=b", "fleet.model.name=c"];
  const after = forkInputs(before, { set });
  const changes = changesOf(before, after, false);
  expect(changes.map(formatForkChange).slice(1)).toEqual([
    'fleet.roles.cto.model.name: added "a"',
    'fleet.agents.backend.model.name: added "b"',
  ]);
  checkChanges(changes, after, undefined as never, 600);
  const models = new Map<string, unknown>();
  await runOnce(after, 1, {
    forks: [{ from_s: 600, before, host: new DetectorHost(before) }],
    observers: [{ onEvent: (event) => event.type === "step" && event.model && models.set(event.agent, event.model) }],
  });
  expect(Object.fromEntries(models)).toEqual({ cto: "a", ceo: "c", "backend-1": "b", "backend-2": "b" });

  const fixed = forkInputs(after, { set: ["fleet.agents.backend.tools.Task=null", "fleet.roles.cto.tasks.load=9%"] });
  expect(() => checkChanges(changesOf(after, fixed, false), fixed, undefined as never, 600)).toThrow(
    /^fleet.roles.cto.tasks.load cannot change in mid-run.*\nfleet.agents.backend.tools cannot change/,
  );
});
