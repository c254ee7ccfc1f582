import { describe, expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { type Hands, inputsFor, median, recordRun, seedsFrom } from "../support/runs.js";

const AT_S = 600;
/** A new session can spare a compaction, which takes longer than the remedy. */
const NO_COMPACTION = ["fleet.context.window=5000000", "fleet.context.compact_at=4000000"];

/** Runs a healthy fleet, and at ten minutes acts on an agent that is well into a task. */
async function actOnBusyAgent(seed: number, act: (agent: string, hands: Hands) => void, set: string[] = []) {
  const inputs = loadInputs({ scenario: "healthy", watchdog: "none", set });
  const quiet = await recordRun(inputs, seed);
  const { agent, task_id } = quiet
    .of("task")
    .findLast(
      ({ t, agent, progress_percent }) =>
        t < AT_S && agent !== "devops" && progress_percent > 10 && progress_percent < 60,
    )!;
  let acted = false;
  const run = await recordRun(inputs, seed, (event, hands) => {
    if (!acted && event.t >= AT_S) act(agent, hands);
    acted ||= event.t >= AT_S;
  });
  const wasted_s = ({ of }: typeof run) =>
    of("span", agent).reduce((sum, { kind, from, to }) => sum + (kind === "wasted" && from < 900 ? to - from : 0), 0);
  return { ...run, agent, task_id, extraWaste_s: wasted_s(run) - wasted_s(quiet) };
}

const send = (body: object) => (agent: string, hands: Hands) => hands.control(agent, body);

describe("a remedy that was not needed", () => {
  it.each(["nudge", "context_reset", "mcp_restart", "workspace_sync", "state_refresh", "restart"])(
    "%s is a false alarm, and costs work",
    async (action) => {
      const extra = [];
      for (const seed of seedsFrom(1, 5)) {
        const { result, extraWaste_s, of } = await actOnBusyAgent(seed, send({ action }), NO_COMPACTION);
        expect(result.false_alarms).toBe(1);
        expect(of("remedy")).toMatchObject([{ action, result: "applied" }]);
        extra.push(extraWaste_s);
      }
      expect(extra.reduce((sum, value) => sum + value)).toBeGreaterThan(1);
    },
  );

  it("nudge breaks off a good long turn, whose time is wasted", async () => {
    const inputs = loadInputs({ scenario: "healthy", watchdog: "none", set: ["scenario.duration=6h"] });
    const long = (await recordRun(inputs, 1))
      .of("step")
      .find(({ event_type, latency_ms, t }) => event_type === "turn" && latency_ms! > 150_000 && t > 600)!;
    const { of } = await recordRun(inputs, 1, (event, { control }) => {
      if (event.type === "rollout" && event.agent === long.agent) control(long.agent, { action: "nudge" }, long.t - 20);
    });
    const broken = of("step", long.agent).find(({ stop_reason }) => stop_reason === "interrupted")!;
    expect(broken.latency_ms).toBeGreaterThan(125_000);
    expect(
      of("span", long.agent).some(({ kind, from, to }) => kind === "wasted" && from < broken.t - 125 && to >= broken.t),
    ).toBe(true);
  });
});

describe("restart", () => {
  it("resumes the task from its checkpoint, acks it through the saved subject, and loses the work since", async () => {
    const { of, agent, task_id, result } = await actOnBusyAgent(1, send({ action: "restart" }), [
      "scenario.duration=3h",
    ]);
    expect(of("log", agent).map(({ message }) => message)).toContain(
      `Started, and resumed ${task_id} from its checkpoint`,
    );
    const [loss] = of("loss", agent);
    expect(loss!.reason).toBe("the process ended");
    expect(loss!.t - loss!.since).toBeLessThan(400);
    expect(of("task").filter((task) => task.task_id === task_id && task.status === "completed")).toHaveLength(1);
    expect(result.tasks.duplicated).toBe(0);
  });

  it("is back at useful work within 30 s of the pod's start", async () => {
    const took_s = [];
    for (const seed of seedsFrom(1, 15)) {
      const { of, agent } = await actOnBusyAgent(seed, send({ action: "restart" }));
      const readyAt = of("rollout", agent).at(-1)!.t;
      took_s.push(of("span", agent).find(({ kind, from }) => kind === "useful" && from > readyAt)!.from - readyAt);
    }
    expect(median(took_s)).toBeLessThan(30);
  });

  it("without checkpoints waits for the redelivery, and starts the task over", async () => {
    const set = ["fleet.defences.checkpoints=false", "scenario.duration=3h"];
    const { of, agent, task_id } = await actOnBusyAgent(1, send({ action: "restart" }), set);
    const again = of("heartbeat", agent).find(({ t, task }) => t > AT_S + 15 && task === task_id)!;
    expect(again.t).toBeGreaterThan(AT_S + 25 * 60);
    expect(of("inbox", agent).some(({ num_redelivered }) => num_redelivered > 0)).toBe(true);
  });
});

it("context_reset starts a new session, and drops the task's progress only when told to", async () => {
  const kept = await actOnBusyAgent(1, send({ action: "context_reset" }));
  const dropped = await actOnBusyAgent(1, send({ action: "context_reset", preserve_task: false }));
  expect(new Set(kept.of("step", kept.agent).map(({ session_id }) => session_id)).size).toBe(2);
  expect(kept.of("loss", kept.agent).filter(({ t }) => t < AT_S + 60)).toEqual([]);
  expect(
    dropped
      .of("task", dropped.agent)
      .some(({ t, progress_percent }) => t > AT_S && progress_percent === 0 && t < AT_S + 60),
  ).toBe(true);
});

it("reassign hands the task to the agent named, who gathers its context and finishes it", async () => {
  const { of, task_id } = await actOnBusyAgent(1, send({ action: "reassign", to: "DevOps" }), ["scenario.duration=3h"]);
  expect(of("task").findLast((task) => task.task_id === task_id)).toMatchObject({
    agent: "devops",
    status: "completed",
  });
  const accepted = of("task", "devops").find((task) => task.task_id === task_id && task.status === "in_progress")!;
  const gathering = of("span", "devops").find(({ to }) => to > accepted.t)!;
  expect(gathering.kind).toBe("wasted");
});

it("set_ack_wait and set_strategy show in the broker's and the cluster's telemetry", async () => {
  const { of, agent } = await actOnBusyAgent(1, (name, { control }) => {
    control(name, { action: "set_ack_wait", ack_wait: "45 min" });
    control(name, { action: "Set-Strategy", args: { strategy: "recreate" } });
  });
  expect(of("inbox", agent).at(-1)!.ack_wait_s).toBe(2700);
  expect(of("rollout", agent).at(-1)!.strategy).toBe("Recreate");
});

it.each([
  [{ action: "mcp_restart", server: "slack" }, "There is no server slack"],
  [{ action: "reassign", to: "nobody" }, "Agents that may do this task"],
  [{ action: "set_ack_wait", ack_wait: "0s" }, "at least 1s"],
])("refuses %j and says why", async (body, why) => {
  const { of } = await actOnBusyAgent(1, send(body));
  expect(of("remedy")).toMatchObject([{ result: "refused", message: expect.stringContaining(why) }]);
});

it("counts one takeover for two pages", async () => {
  const { result, of } = await actOnBusyAgent(1, (agent, { control }) => {
    control(agent, { action: "page_human" });
    control(agent, { action: "page_human" }, 30);
  });
  expect(of("remedy").map((remedy) => remedy.result)).toEqual(["applied", "refused"]);
  expect(result.manual_takeovers).toBe(1);
});

it.each([[{ action: "explode" }], [{ action: "set_ack_wait", ack_wait: 30 }], [{ reason: "no action" }], [[1]]])(
  "records %j as ignored, and runs on",
  async (body) => {
    const { of, result } = await actOnBusyAgent(1, send(body));
    expect(of("ignored")).toHaveLength(1);
    expect([...of("control"), ...of("remedy")]).toEqual([]);
    expect(result.false_alarms).toBe(0);
  },
);

it.each([
  ["Edit", "watchdog"],
  [" edit", "watchdog"],
  ["Read", undefined],
])("grant_permission for %j leaves a revoked Edit cured by %s", async (tool, curedBy) => {
  const faults = [{ fault: "permission-denied", agent: "all", at: "1m", with: { tool: "Edit" } }];
  const { of } = await recordRun(inputsFor({ duration: "5m", horizon: "1m", faults }), 1, (event, { control }) => {
    if (event.type === "onset") control(event.agent, { action: "grant_permission", tool });
  });
  expect(of("remedy")[0]).toMatchObject({ result: "applied" });
  expect(of("cure")[0]?.by).toBe(curedBy);
});
