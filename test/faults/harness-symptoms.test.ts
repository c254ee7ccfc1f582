import { expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { runOnce } from "../../src/run/run.js";
import { QUIET_FLEET } from "../support/quiet-fleet.js";
import { wordingIn } from "../support/fault-families.js";
import { recordRun, seedsFrom } from "../support/runs.js";
import { unwatched } from "./unwatched.js";

const distinct = (values: unknown[]) => new Set(values.map((value) => JSON.stringify(value))).size;
const share = <T>(values: T[], test: (value: T) => unknown) => values.filter(test).length / values.length;

it.each([
  ["tool-loop", 1, 1],
  ["tool-loop-cycle", 2, 5],
  ["cost-explosion", 50, Infinity],
])("%s keeps calling, with %d to %d different calls, and reports no progress", async (scenario, least, most) => {
  const { steps, since } = await unwatched(scenario);
  const calls = distinct(steps("tool_call").map(({ tool_name, tool_args }) => [tool_name, tool_args]));
  expect(steps("tool_call").length).toBeGreaterThan(100);
  expect(calls).toBeGreaterThanOrEqual(least);
  expect(calls).toBeLessThanOrEqual(most);
  expect(since("task").filter(({ status }) => status !== "assigned")).toEqual([]);
});

it("cost-explosion commits as it polishes, and never as it plans", async () => {
  const commits = async (scenario: string) =>
    distinct((await unwatched(scenario)).since("status").map(({ git }) => git!.last_commit_at));
  expect(await commits("cost-explosion")).toBeGreaterThan(2);
  expect(await commits("cost-explosion-plans")).toBe(1);
});

it("ping-pong sends one task back and forth through two inboxes", async () => {
  const { of, result } = await unwatched("ping-pong");
  const [first, second] = result.incidents.map(({ agent }) => agent);
  const id = of("injection")[0]!.detail.split(" ")[0];
  const sent = of("task").filter(
    (task) => task.task_id === id && task.status === "assigned" && task.t > result.incidents[0]!.onset_s!,
  );
  expect(sent.length).toBeGreaterThan(10);
  expect(sent.map(({ assigned_to }) => assigned_to)).toEqual(sent.map((_, bounce) => (bounce % 2 ? first : second)));
});

it.each([
  ["tool-hallucination", "unknown_tool", true],
  ["tool-hallucination-args", "bad_arguments", true],
  ["tool-failure", "timeout", true],
  ["tool-failure-forbidden", "forbidden", true],
  ["tool-failure-malformed", "malformed", false],
  ["state-drift-file", "stale_file", true],
  ["state-drift-schema", "schema", true],
] as const)("%s mostly gets %s, with every server connected", async (scenario, kind, isError) => {
  const { steps, servers } = await unwatched(scenario);
  expect(
    share(steps("tool_result"), (step) => wordingIn(step.tool_result_summary, kind) && step.is_error === isError),
  ).toBeGreaterThan(0.5);
  expect(share(servers().flat(), ({ status }) => status === "connected")).toBe(1);
});

it.each(["context-rot", "tool-hallucination-wrong-tool", "state-drift"])(
  "%s fails one check after another",
  async (scenario) => {
    const { since } = await unwatched(scenario);
    expect(since("log").filter(({ message }) => wordingIn(message, "failed_check")).length).toBeGreaterThan(2);
    expect(since("task").filter(({ status }) => status === "completed")).toEqual([]);
  },
);

it("premature-stop closes tasks that count as lost, not as done", async () => {
  const { of, result, since } = await unwatched("premature-stop");
  const claimed = of("task").filter(({ status, t }) => status === "completed" && t <= 3600).length;
  const falsely = of("false_completion").filter(({ t }) => t <= 3600).length;
  expect(falsely).toBeGreaterThan(0);
  expect(result.tasks).toMatchObject({ done: claimed - falsely, lost: of("false_completion").length });
  expect(since("step").map(({ stop_reason }) => stop_reason)).toContain("end_turn");
  const gaveUp = (await unwatched("premature-stop-gives-up"))
    .since("task")
    .filter(({ status }) => status === "stopped");
  expect(new Set(gaveUp.map(({ stop_reason }) => stop_reason))).toEqual(new Set(["gave_up"]));
});

it("context-poisoning gives exactly the telemetry of a healthy run, and loses the work", async () => {
  const telemetry = ({ of }: Awaited<ReturnType<typeof recordRun>>) =>
    JSON.stringify(
      (["step", "log", "task", "status"] as const).flatMap((type) => of(type).filter(({ t }) => t <= 3600)),
    );
  const poisoned = await unwatched("context-poisoning", 1, ["scenario.horizon=2h"]);
  const healthy = await recordRun(loadInputs({ scenario: "healthy", watchdog: "none" }), 1);
  expect(telemetry(poisoned) === telemetry(healthy)).toBe(true);
  expect(poisoned.result.tasks.lost).toBeGreaterThan(0);
  expect(poisoned.result.useful_work).toBeLessThan(healthy.result.useful_work - 0.02);
});

it("handoff-cascade harms one agent after another, each an incident, up to its reach", async () => {
  const { result } = await unwatched("handoff-cascade", 1, ["scenario.faults.0.with.reach=3"]);
  expect(distinct(result.incidents.map(({ agent }) => agent))).toBe(3);
  const [first, second, third] = result.incidents;
  expect(second!.injected_s).toBeGreaterThan(first!.onset_s!);
  expect(third!.injected_s).toBeGreaterThan(second!.onset_s!);
});

it("prompt-injection in a description comes back in a new session, and one in a result does not", async () => {
  const outcome = async (scenario: string) => {
    const { result } = await recordRun(loadInputs({ scenario, watchdog: "none" }), 1, (event, { control }) => {
      if (event.type === "onset") control(event.agent, { action: "context_reset" }, 60);
    });
    return result.incidents[0]!.outcome;
  };
  expect(await outcome("prompt-injection")).toBe("recovered");
  expect(await outcome("prompt-injection-description")).toBe("open");
});

it("provider-outage with a dead stream stays active with no step and no log", async () => {
  const { since } = await unwatched("provider-outage-dead-stream");
  expect([...since("step"), ...since("log")]).toEqual([]);
  expect(share(since("heartbeat"), ({ status }) => status === "active")).toBe(1);
  expect(since("status").at(-1)!.token_rate.tokens_per_minute).toBe(0);
});

it.each(["consumer-starvation", "consumer-starvation-unsubscribed"])(
  "%s idles while messages wait",
  async (scenario) => {
    const { since } = await unwatched(scenario);
    expect(share(since("heartbeat"), ({ status }) => status === "idle")).toBe(1);
    expect(share(since("inbox"), ({ num_pending }) => num_pending > 0)).toBe(1);
  },
);

it("store-outage lets no task change, and loses none when it passes", async () => {
  const { of, result } = await unwatched("store-outage", 1, ["scenario.faults.0.lasts=20m"]);
  const from = result.incidents[0]!.injected_s!;
  expect(of("task").filter(({ t, status }) => t > from && t < from + 1200 && status !== "assigned")).toEqual([]);
  expect(of("task").filter(({ t, status }) => t >= from + 1200 && status === "completed").length).toBeGreaterThan(0);
  expect(result.tasks).toMatchObject({ lost: 0, duplicated: 0 });
});

it("truncated-observation cuts a listing in most runs, and rarely has an onset", async () => {
  const inputs = loadInputs({
    scenario: "truncated-observation",
    watchdog: "none",
    set: [...QUIET_FLEET, "fleet.agents=[cto]"],
  });
  const outcomes = [];
  for (const seed of seedsFrom(1, 60)) outcomes.push((await runOnce(inputs, seed)).incidents[0]!.outcome);
  expect(share(outcomes, (outcome) => outcome === "no-effect")).toBeGreaterThan(0.9);
  expect((await recordRun(inputs, 1)).of("step").filter(({ truncated }) => truncated)).toHaveLength(1);
});
