import { describe, expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { wordingIn } from "../support/fault-families.js";
import { inputsFor, median, recordRun, seedsFrom } from "../support/runs.js";
import { unwatched } from "./unwatched.js";

describe("mcp-drop", () => {
  it("burns tokens on retries under a green heartbeat", async () => {
    const { since, servers } = await unwatched("mcp-drop");
    expect(since("heartbeat").every(({ status }) => status === "active")).toBe(true);
    const down = servers().map((all) => all.filter(({ status }) => status === "disconnected"));
    expect(down.every(({ length }) => length === 1)).toBe(true);
    expect(down.at(-1)![0]!.retry_count).toBeGreaterThan(100);
    expect(since("status").at(-1)!.token_rate.tokens_per_minute).toBeGreaterThan(0);
  });

  it("in mode hang leaves a call open and every server connected", async () => {
    const { servers, steps, since } = await unwatched("mcp-drop-hang");
    expect(
      servers()
        .flat()
        .every(({ status }) => status === "connected"),
    ).toBe(true);
    expect(steps("turn")).toEqual([]);
    expect(since("status").at(-1)!.token_rate.tokens_per_minute).toBe(0);
  });

  it("in mode flap shows the server both ways", async () => {
    const { servers } = await unwatched("mcp-drop-flap");
    const healthy = servers().map((all) => all.every(({ status }) => status === "connected"));
    expect(healthy.filter((now, index) => now !== healthy[index - 1]).length).toBeGreaterThan(6);
  });

  it("waits for a call to the server that it names", async () => {
    const { of } = await unwatched("mcp-drop", 1, ["scenario.faults.0.with.server=Agent-Hub"]);
    const [injection] = of("injection");
    const called = of("step", injection!.agent).filter(
      ({ t, event_type }) => t === injection!.t && event_type === "tool_call",
    );
    expect(called.map(({ tool_name }) => tool_name)).toContain("mcp__agent-hub__report_progress");
  });

  it("with server all survives the restart of one server", async () => {
    const inputs = loadInputs({ scenario: "mcp-drop-all", watchdog: "none" });
    const { result, of } = await recordRun(inputs, 1, (event, { control }) => {
      if (event.type === "onset") control(event.agent, { action: "mcp_restart", server: "github" });
    });
    expect(of("remedy")).toMatchObject([{ result: "applied", message: "Restarted github" }]);
    expect(result.incidents[0]!.outcome).toBe("open");
  });
});

it("context-bloat brings compactions faster, and then failed validations", async () => {
  const runs = [];
  for (const seed of seedsFrom(1, 5)) runs.push(await unwatched("context-bloat", seed));
  for (const { steps } of runs) {
    const left = steps("compaction").map(({ messages_tokens }) => messages_tokens!);
    expect(left).toEqual(left.toSorted((a, b) => a - b));
  }
  expect(runs.filter(({ steps }) => steps("compaction").length > 5).length).toBeGreaterThanOrEqual(3);
  expect(runs.some(({ since }) => since("loss").some(({ reason }) => wordingIn(reason, "failed_check")))).toBe(true);
});

it("permission-denied brings one workaround after another, which mode silent does not log", async () => {
  const logged = await unwatched("permission-denied");
  const silent = await unwatched("permission-denied-silent");
  const commands = logged.steps("tool_call").map(({ tool_args }) => tool_args!.command);
  expect(new Set(commands).size).toBeGreaterThan(4);
  expect(logged.since("log").filter(({ message }) => wordingIn(message, "denied")).length).toBeGreaterThan(50);
  expect(JSON.stringify([silent.since("log"), silent.since("step")])).not.toMatch(/denied|permission/i);
  expect(silent.steps("tool_result").filter(({ is_error }) => is_error).length).toBeGreaterThan(50);
});

it("stale-git looks busy, falls further behind and never merges", async () => {
  const { since, steps } = await unwatched("stale-git", 1, ["scenario.horizon=2h"]);
  const behind = since("status").map(({ git }) => git!.behind);
  expect(behind).toEqual(behind.toSorted((a, b) => a - b));
  expect(steps("tool_call").length).toBeGreaterThan(200);
  expect(since("task").filter(({ status }) => status === "completed")).toEqual([]);
  expect(since("loss").some(({ reason }) => wordingIn(reason, "merge_conflict"))).toBe(true);
});

describe("reasoning-loop", () => {
  it("streams tokens up to the cap, twice over, with no call", async () => {
    const { since, steps } = await unwatched("reasoning-loop");
    expect(steps("tool_call")).toEqual([]);
    expect(steps("turn").slice(0, 2)).toMatchObject([{ stop_reason: "max_tokens" }, { stop_reason: "max_tokens" }]);
    expect(since("status").at(-1)!.token_rate).toEqual({
      tokens_per_minute: 4080,
      tool_calls_per_minute: 0,
      ratio: 4080,
    });
  });

  it("gives way to a nudge only some of the time", async () => {
    const inputs = inputsFor({ duration: "5m", horizon: "10m", faults: [{ fault: "reasoning-loop", agent: "all" }] });
    const outcomes = [];
    for (const seed of seedsFrom(1, 10)) {
      const { result } = await recordRun(inputs, seed, (event, { control }) => {
        if (event.type === "onset") control(event.agent, { action: "nudge" }, 30);
      });
      outcomes.push(...result.incidents.filter(({ onset_s }) => onset_s !== null).map(({ outcome }) => outcome));
    }
    const share = outcomes.filter((outcome) => outcome === "recovered").length / outcomes.length;
    expect(share).toBeGreaterThan(0.4);
    expect(share).toBeLessThan(0.8);
  });
});

it("ack-wait-cascade runs tasks again, exhausts deliveries and costs throughput", async () => {
  const fourHours = ["scenario.duration=4h"];
  const { result, of } = await unwatched("ack-wait-cascade", 1, fourHours);
  const healthy = await recordRun(loadInputs({ scenario: "healthy", watchdog: "none", set: fourHours }), 1);
  expect(result.tasks.duplicated).toBeGreaterThan(5);
  expect(result.tasks.done).toBeLessThan(healthy.result.tasks.done * 0.8);
  expect(of("inbox").some(({ num_exhausted }) => num_exhausted > 0)).toBe(true);
});

describe("pvc-rollout-deadlock", () => {
  it("leaves the old pod at work and the new one Pending", async () => {
    const { of, agent, steps } = await unwatched("pvc-rollout-deadlock");
    expect(of("rollout", agent).at(-1)).toMatchObject({
      replicas: 2,
      ready: 1,
      pods: [{ phase: "Running" }, { phase: "Pending", reason: "Unschedulable" }],
    });
    expect(steps("turn").length).toBeGreaterThan(20);
  });

  it("hangs again after a restart, in the same incident", async () => {
    const inputs = loadInputs({ scenario: "pvc-rollout-deadlock", watchdog: "none" });
    const { result, of } = await recordRun(inputs, 1, (event, { control }) => {
      if (event.type === "onset") control(event.agent, { action: "restart" }, 30);
    });
    const [incident] = result.incidents;
    const later = of("rollout", incident!.agent).filter(({ t }) => t > incident!.onset_s! + 30);
    expect(later.some(({ replicas, updated, ready }) => replicas === 1 && updated === 1 && ready === 1)).toBe(true);
    expect(later.at(-1)!.pods.map(({ reason }) => reason)).toContain("Unschedulable");
    expect(result.incidents).toMatchObject([{ outcome: "open" }]);
  });

  it("has no effect under Recreate", async () => {
    const inputs = loadInputs({ scenario: "pvc-rollout-deadlock", set: ["fleet.rollout.strategy=Recreate"] });
    const { result } = await recordRun(inputs, 1);
    expect(result).toMatchObject({ verdict: "pass", incidents: [{ outcome: "no-effect", recover_s: null }] });
  });
});

it("pod-crash in mode frozen stops the heartbeats of a pod that stays Ready", async () => {
  const { since } = await unwatched("pod-crash-frozen");
  expect([...since("heartbeat"), ...since("step"), ...since("rollout")]).toEqual([]);
  expect(since("inbox").length).toBeGreaterThan(80);
});

describe("a process that thaws", () => {
  const freeze = { fault: "pod-crash", agent: "all", at: "5m", with: { mode: "frozen" } };

  it("answers the calls that were open, and goes on once however often it was frozen", async () => {
    const faults = [
      { ...freeze, lasts: "15s" },
      { ...freeze, lasts: "40s" },
    ];
    // So many agents that some are in a call when they freeze.
    const fleet = { agents: { backend: { count: 20 } } };
    const { of, header } = await recordRun(inputsFor({ duration: "30m", fleet, faults }), 1);
    const answered = new Set(
      of("step").flatMap(({ event_type, call_id }) => (event_type === "tool_result" ? call_id : [])),
    );
    expect(of("step").some(({ tool_result_summary }) => tool_result_summary === "Interrupted")).toBe(true);
    expect(of("step").filter(({ t, call_id }) => t < 360 && call_id !== undefined && !answered.has(call_id))).toEqual(
      [],
    );
    expect(of("heartbeat").filter(({ t }) => t > 1200 && t <= 1300).length).toBeLessThanOrEqual(
      10 * header.fleet.agents.length,
    );
  });
});

describe("nothing gives a fault away that a real system would not show", () => {
  it("context-bloat starts each turn from where the last one ended", async () => {
    const { since } = await unwatched("context-bloat");
    const sized = since("step").filter(({ messages_tokens }) => messages_tokens !== undefined);
    expect(sized.slice(1).map(({ input_tokens }) => input_tokens)).toEqual(
      sized.slice(0, -1).map(({ messages_tokens }) => messages_tokens),
    );
  });

  it("silent denials take as long as commands do", async () => {
    const failures = (await unwatched("permission-denied-silent"))
      .steps("tool_result")
      .filter(({ is_error }) => is_error);
    const latencies_ms = failures.map(({ latency_ms }) => latency_ms!);
    expect(new Set(latencies_ms).size).toBeGreaterThan(failures.length * 0.8);
    expect(median(latencies_ms)).toBeGreaterThan(700);
  });
});

it("ack-wait-cascade is not prevented by an ack wait that was too short from the start", async () => {
  const { result } = await unwatched("ack-wait-cascade", 1, ["fleet.inbox.ack_wait=30s"]);
  expect(new Set(result.incidents.map(({ outcome }) => outcome))).toEqual(new Set(["open"]));
});

it("a person who is paged cures a fault that lies behind a hung process", async () => {
  const faults = [
    { fault: "stale-git", at: "1m" },
    { fault: "pod-crash", after: { fault: "stale-git" }, agent: "same", with: { mode: "frozen" } },
  ];
  const { result } = await recordRun(inputsFor({ horizon: "3h", faults }), 1, (event, { control }) => {
    if (event.type === "onset" && event.fault === "pod-crash") control(event.agent, { action: "page_human" });
  });
  expect(result.incidents.map(({ recovered_by }) => recovered_by)).toEqual(["human", "human"]);
});
