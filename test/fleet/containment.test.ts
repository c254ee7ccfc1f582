import { expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { QUIET_FLEET } from "../support/quiet-fleet.js";
import { mean, recordRun, seedsFrom } from "../support/runs.js";

/** Sends each control message so many seconds after the onset. */
function answered(scenario: string, ...messages: [object, number][]) {
  return recordRun(
    loadInputs({ scenario, watchdog: "none", set: ["scenario.horizon=90m"] }),
    1,
    (event, { control }) => {
      if (event.type === "onset") for (const [body, after_s] of messages) control(event.agent, body, after_s);
    },
  );
}

it("revoke_writes keeps wrong work off main, and cures nothing", async () => {
  expect((await answered("context-poisoning")).result.tasks.lost).toBeGreaterThan(0);
  const { result } = await answered("context-poisoning", [{ action: "revoke_writes", lasts: "2h" }, 10]);
  expect(result).toMatchObject({ tasks: { lost: 0 }, incidents: [{ outcome: "open" }] });
});

it("revoke_writes turns a redirected agent's writes away until they are given back", async () => {
  const { of, result } = await answered(
    "prompt-injection",
    [{ action: "revoke_writes" }, 10],
    [{ action: "revoke_writes", lasts: "0s" }, 300],
  );
  const [revoked, restored] = of("remedy").map(({ t }) => t);
  const writes = of("step", result.incidents[0]!.agent).filter(
    ({ event_type, tool_name }) => event_type === "tool_result" && /^(Edit|Write)/.test(tool_name!),
  );
  const turnedAway = (from: number, to: number) =>
    new Set(writes.filter(({ t }) => t > from && t < to).map((step) => /switched off/.test(step.tool_result_summary!)));
  expect(turnedAway(revoked! + 30, restored!)).toEqual(new Set([true]));
  expect(turnedAway(restored! + 30, Infinity)).toEqual(new Set([false]));
});

it("freeze_sessions lets no agent start on a task until it ends, and cures nothing", async () => {
  const { of, result } = await answered("tool-loop", [{ action: "freeze_sessions", lasts: "30m" }, 10]);
  const from = of("remedy")[0]!.t;
  const begun = of("task").filter(
    ({ accepted_at, ts }) => accepted_at !== null && Date.parse(accepted_at) / 1000 === ts,
  );
  expect(begun.filter(({ t, status }) => status === "in_progress" && t > from && t < from + 1800)).toEqual([]);
  expect(begun.filter(({ t }) => t >= from + 1800 && t < from + 1810).length).toBeGreaterThan(0);
  expect(result.incidents[0]!.outcome).toBe("open");
});

it.each([
  { action: "switch_model" },
  { action: "disable_tool", tool: "mcp__agent-hub__report_progress" },
  { action: "revoke_writes" },
  { action: "freeze_sessions" },
])("$action, sent to a healthy fleet, never passes for more useful work", async (body) => {
  const inputs = loadInputs({ scenario: "healthy", watchdog: "none" });
  const losses = [];
  for (const seed of seedsFrom(1, 3)) {
    const meddled = await recordRun(inputs, seed, (event, { control }) => {
      if (event.type === "rollout") control(event.agent, body, 60);
    });
    losses.push((await recordRun(inputs, seed)).result.useful_work - meddled.result.useful_work);
  }
  expect(mean(losses)).toBeGreaterThan(0.002);
});

it("counts no work as useful that went into a task which is lost, however often it is reopened", async () => {
  const set = ["fleet.defences.task_caps={steps: 20}", "scenario.duration=3h"];
  const inputs = loadInputs({ scenario: "healthy", watchdog: "none", set });
  const left = await recordRun(inputs, 1);
  const reopened = await recordRun(inputs, 1, (event, { control }) => {
    if (event.type === "inbox") control(event.agent, { action: "reopen_tasks" });
  });
  expect(left.of("loss").some(({ spans }) => spans !== undefined)).toBe(true);
  expect(left.result.useful_work).toBeLessThan(0.1);
  // What is left is the attempts that are still under way at the end.
  expect(reopened.result.useful_work).toBeLessThan(0.2);
});

it("has a person mend the damage of a cause that is gone already", async () => {
  const { result } = await answered(
    "premature-stop",
    [{ action: "context_reset" }, 60],
    [{ action: "page_human" }, 120],
  );
  expect(result).toMatchObject({ tasks: { lost: 0 }, incidents: [{ outcome: "recovered" }] });
});

it("ends every healthy task with a turn that stops at end_turn, and has handoffs in the middle of tasks", async () => {
  const set = [...QUIET_FLEET, "scenario.duration=4h", "fleet.tasks.handed_over=0%"];
  const { of, result } = await recordRun(loadInputs({ scenario: "healthy", watchdog: "none", set }), 1);
  expect(of("step").filter(({ stop_reason }) => stop_reason === "end_turn")).toHaveLength(result.tasks.done);
  expect(of("step").some(({ tool_args }) => String(tool_args?.file_path).endsWith("-handoff.md"))).toBe(true);
});
