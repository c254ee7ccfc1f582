import { beforeAll, describe, expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { telemetrySchemas } from "../../src/protocol/telemetry.js";
import { QUIET_FLEET } from "../support/quiet-fleet.js";
import { wordingIn } from "../support/fault-families.js";
import { type RecordedRun, recordRun, seedsFrom } from "../support/runs.js";
import { checkRealism } from "./realism.js";

const healthy = (...set: string[]) => loadInputs({ scenario: "healthy", watchdog: "none", set });

it("has healthy agents that match real ones", async () => {
  await checkRealism(40);
});

describe("a healthy fleet over two days", () => {
  let run: RecordedRun;
  // At its own rate, polling comes about once in these two days.
  const set = ["scenario.duration=48h", "fleet.look_alikes.polling.chance=2%"];
  beforeAll(async () => void (run = await recordRun(healthy(...set), 1)));
  const steps = (kind: string) => run.of("step").filter(({ event_type }) => event_type === kind);

  it("shows every look-alike", () => {
    const results = steps("tool_result");
    const commands = run.of("step", "cto").flatMap(({ tool_args }) => tool_args?.command ?? []);
    expect({
      longPlanning: steps("turn").some(({ latency_ms }) => latency_ms! > 400_000),
      longBuild: results.some(({ tool_name, latency_ms }) => tool_name === "Bash" && latency_ms! > 180_000),
      longSubagent: results.some(({ tool_name, latency_ms }) => tool_name === "Task" && latency_ms! > 780_000),
      compaction: steps("compaction").some(({ latency_ms }) => latency_ms! > 70_000),
      polling: commands.some((command, i) => commands.slice(i, i + 6).filter((next) => next === command).length === 6),
      identicalResults: results.filter(({ tool_result_summary }) => tool_result_summary === "in_progress").length > 20,
      strayDenial: run.of("log").some(({ message }) => wordingIn(message, "denied")),
      mcpBlip: run.of("log").some(({ message }) => wordingIn(message, "disconnected")),
      providerErrors: run.of("log").some(({ message }) => wordingIn(message, "overloaded")),
      farBehind: run.of("status").some(({ git }) => git!.behind > 40),
      idle: run.of("heartbeat").some(({ status }) => status === "idle"),
      backlog: run.of("inbox").some(({ num_ack_pending }) => num_ack_pending > 2),
    }).toSatisfy((seen: object) => Object.values(seen).every(Boolean));
  });

  it("finishes its tasks once each, some in a second agent's hands", () => {
    const completed = run.of("task").filter(({ status }) => status === "completed");
    expect(new Set(completed.map(({ task_id }) => task_id)).size).toBe(completed.length);
    expect(run.result.tasks).toMatchObject({ done: completed.length, lost: 0, duplicated: 0 });
    expect(completed.filter(({ task_id, agent }) => !task_id.startsWith(`${agent.toUpperCase()}-`))).not.toEqual([]);
  });

  it("keeps Docker, and the tasks that need it, with devops", () => {
    const finishers = run.of("task").filter(({ task_id }) => task_id.startsWith("DEVOPS-"));
    expect(new Set(finishers.map(({ agent }) => agent))).toEqual(new Set(["devops"]));
    const refused = run.of("log").filter(({ message }) => message.includes("Bash(docker)"));
    expect(refused).not.toEqual([]);
    expect(refused.map(({ agent }) => agent)).not.toContain("devops");
  });

  it("keeps a session, and its context, from task to task", () => {
    const own = run.of("step", "cto");
    const starts = run.of("log", "cto").filter(({ message }) => message.startsWith("Started"));
    expect(new Set(own.map(({ session_id }) => session_id)).size).toBe(1 + starts.length);
    expect(new Set(own.map(({ trace_id }) => trace_id)).size).toBeGreaterThan(30);
  });

  it("leaves no rollout stuck under RollingUpdate", () => {
    for (const { agent, t } of run.of("rollout").filter(({ replicas, t }) => replicas > 1 && t < 47 * 3600)) {
      const next = run.of("rollout", agent).find((later) => later.t > t && later.replicas === 1);
      expect(next!.t - t).toBeLessThan(70);
    }
  });
});

it("has routine rollouts under Recreate, which default takes for what they are", async () => {
  const set = [...QUIET_FLEET, "scenario.duration=12h", "fleet.rollout.strategy=Recreate"];
  const { of } = await recordRun(loadInputs({ scenario: "healthy", set }), 1);
  expect(of("rollout").filter(({ ready }) => ready === 0).length).toBeGreaterThan(10);
  expect(of("alarm").filter(({ diagnosis }) => ["pod-crash", "pvc-rollout-deadlock"].includes(diagnosis))).toEqual([]);
});

it("opens with each agent's state, its tasks and its open calls", async () => {
  const runs = [];
  for (const seed of seedsFrom(1, 5)) runs.push(await recordRun(healthy("scenario.duration=20m"), seed));
  for (const { of } of runs) {
    for (const type of ["status", "inbox", "rollout"] as const)
      expect(of(type).filter(({ t }) => t === 0)).toHaveLength(7);
    const called = new Set(
      of("step")
        .filter(({ event_type }) => event_type === "tool_call")
        .map(({ call_id }) => call_id),
    );
    expect(
      of("step").filter(({ event_type, call_id }) => event_type === "tool_result" && !called.has(call_id)),
    ).toEqual([]);
    const told = of("task")
      .filter(({ t }) => t === 0)
      .map(({ task_id }) => task_id);
    for (const { task } of of("heartbeat").filter(({ t, task }) => t === 0 && task !== null))
      expect(told).toContain(task);
  }
  expect(runs.some(({ of }) => of("step").some(({ t }) => t === 0))).toBe(true);
});

it("sends only telemetry that fits its schema", async () => {
  const strict = new Map(Object.entries(telemetrySchemas).map(([type, schema]) => [type, schema.strict()]));
  const seen = new Set();
  for (const scenario of ["mcp-drop", "pvc-rollout-deadlock", "context-bloat"]) {
    for (const event of (await recordRun(loadInputs({ scenario }), 2)).events) {
      const schema = strict.get(event.type);
      if (schema === undefined) continue;
      seen.add(event.type);
      expect(schema.safeParse(event).error).toBeUndefined();
    }
  }
  expect([...seen].sort()).toEqual(Object.keys(telemetrySchemas).sort());
});
