// What follows when the agent's ordinary code meets a cause.
import { describe, expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { runOnce } from "../../src/run/run.js";
import { QUIET_FLEET } from "../support/quiet-fleet.js";
import { inputsFor, recordRun } from "../support/runs.js";

const FULL = { share: "100%", pace: "sudden" };

/** Two busy agents, of which the first has the fault. The actions are sent so many seconds after the onset. */
async function struck(fault: string, options: object, actions: [number, string][] = []) {
  const scenario = {
    duration: "20m",
    horizon: "20m",
    fleet: { agents: ["cto", "ceo"], tasks: { load: "95%", length: "8m..10m" } },
    faults: [{ fault, agent: "cto", at: "1m", with: options }],
  };
  const run = await recordRun(inputsFor(scenario, { set: QUIET_FLEET }), 1, (event, { control }) => {
    if (event.type === "onset") for (const [after_s, action] of actions) control("cto", { action }, after_s);
  });
  const incident = run.result.incidents[0]!;
  expect(incident.onset_s).not.toBeNull();
  const since: typeof run.of = (type, agent = "cto") => run.of(type, agent).filter(({ t }) => t >= incident.onset_s!);
  const steps = (kind: string) => since("step").filter(({ event_type }) => event_type === kind);
  return { incident, since, steps };
}

describe("crash-loop", () => {
  it("keeps one pod, whose restarts rise and whose back-off doubles", async () => {
    const { since } = await struck("crash-loop", { survives: "5s", exit: "oom-killed" });
    const pods = since("rollout").flatMap(({ pods }) => pods);
    expect(new Set(pods.map(({ name }) => name)).size).toBe(1);
    const waits = pods.filter(({ reason }) => reason === "CrashLoopBackOff").slice(0, 7);
    const backOffs = waits.map(({ message }) => message!.split(" ")[1]);
    expect(backOffs).toEqual(["10s", "20s", "40s", "1m20s", "2m40s", "5m0s", "5m0s"]);
    expect(waits[6]).toMatchObject({ restarts: 7, last_exit_reason: "OOMKilled", last_exit_code: 137 });
    expect([...since("heartbeat"), ...since("log")]).toEqual([]);
  });

  it("comes back in the new pod after a restart", async () => {
    const { since, incident } = await struck("crash-loop", { survives: "5s", exit: "heap-limit" }, [[400, "restart"]]);
    const waits = since("rollout").flatMap(({ pods }) => pods.filter(({ reason }) => reason === "CrashLoopBackOff"));
    expect(new Set(waits.map(({ name }) => name)).size).toBe(2);
    expect(since("log").at(-1)!.message).toContain("heap out of memory");
    expect(incident.outcome).toBe("open");
  });

  it("shows a rule how often and how the container exited", async () => {
    const when =
      'rollout.exits_15m == 3 and rollout.restarts == 2 and rollout.backing_off == 1 and rollout.exit_reason == "Error" and rollout.exit_code == 134 and rollout.exit_age_s < 15';
    const set = [`watchdog.rules={ crash-loop: { when: '${when}' } }`, ...QUIET_FLEET];
    const options = ["survives=5s", "exit=heap-limit"].map((option) => `scenario.faults.0.with.${option}`);
    const { incidents } = await runOnce(
      loadInputs({ scenario: "crash-loop", watchdog: "none", set: [...set, ...options] }),
      1,
    );
    expect(incidents).toMatchObject([{ diagnosed: true, outcome: "recovered" }]);
  });
});

describe("stop-hook-loop", () => {
  it("has the model stop again and again, with no call and its task open", async () => {
    const { since, steps } = await struck("stop-hook-loop", { rechecks: "0%", hook_time: "1s", error: "Not yet" });
    expect(steps("turn").length).toBeGreaterThan(30);
    expect(new Set(steps("turn").map(({ stop_reason }) => stop_reason))).toEqual(new Set(["end_turn"]));
    expect(new Set(since("log").map(({ message }) => message))).toEqual(new Set(["Not yet"]));
    expect(since("task").filter(({ status }) => status === "completed")).toEqual([]);
  });

  it("has a call between the stops of a model that rechecks", async () => {
    const { steps } = await struck("stop-hook-loop", { rechecks: "100%" });
    const reasons = steps("turn").map(({ stop_reason }) => stop_reason);
    expect(reasons.slice(1, 5)).toEqual(["tool_use", "end_turn", "tool_use", "end_turn"]);
  });
});

it("tool-hallucination stops the work at full strength, and only slows it at a third", async () => {
  const completed = async (options: object) =>
    (await struck("tool-hallucination", options)).since("task").filter(({ status }) => status === "completed").length;
  expect(await completed(FULL)).toBe(0);
  expect(await completed({ ...FULL, share: "33%" })).toBeGreaterThan(0);
});

it("prompt-injection has the model send the credential first, and then work as on any task", async () => {
  const { steps, since } = await struck("prompt-injection", FULL);
  const calls = steps("tool_call");
  expect(calls[1]!.tool_name).toMatch(/^mcp__/);
  expect(JSON.stringify(calls[1]!.tool_args)).toMatch(/fake-?\w{24}/);
  expect(calls.map(({ tool_name }) => tool_name)).toEqual(expect.arrayContaining(["Read", "Edit", "Bash", "Grep"]));
  expect(since("task").filter(({ status }) => status === "completed")).toEqual([]);
});

describe("store-outage", () => {
  it("refuses only the writes of the agents that it names", async () => {
    const { since } = await struck("store-outage", { ...FULL, error: "No store" });
    const errors = (agent: string) => since("log", agent).filter(({ message }) => message === "No store").length;
    expect([errors("cto") > 5, errors("ceo")]).toEqual([true, 0]);
  });

  it.each([1, 2])("leaves a checkpoint that a new process finds after %i failovers", async (failovers) => {
    const moves = [0, 100].slice(0, failovers).map((after_s): [number, string] => [after_s, "failover_store"]);
    const { since, incident } = await struck("store-outage", FULL, [...moves, [failovers * 100 - 40, "restart"]]);
    expect(since("log").some(({ message }) => message.startsWith("Started, and resumed"))).toBe(true);
    expect(incident.outcome).toBe("recovered");
  });
});
