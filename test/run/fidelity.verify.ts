import { afterAll, expect, it, onTestFinished } from "vitest";
import { builtIns } from "../../src/config/built-ins.js";
import { run, type RunResult } from "../../src/index.js";
import { cli } from "../support/cli.js";
import { describeWithKubernetes, startTestCluster } from "../support/kubernetes.js";
import { describeWithNats } from "../support/nats.js";
import { mean, seedsFrom } from "../support/runs.js";

const SEEDS = seedsFrom(1, 10);
/** A live run mostly waits for the clock, so several share two cores. */
const AT_ONCE = 5;

const ON_NATS = ["mcp-drop", "context-bloat", "permission-denied", "stale-git", "reasoning-loop", "ack-wait-cascade"];
const ON_KUBERNETES = ["pvc-rollout-deadlock", "pod-crash"].flatMap((scenario) =>
  [1, 3].map((delay_s) => ({ scenario, delay_s })),
);

async function liveRuns(argLists: string[][]): Promise<RunResult[]> {
  const results: RunResult[] = [];
  const waiting = argLists.entries();
  const runner = async () => {
    for (const [index, args] of waiting) {
      const { stdout, stderr } = await cli(["run", ...args, "--engine", "live", "--json"]);
      expect(stdout, stderr).not.toBe("");
      results[index] = JSON.parse(stdout);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, runner));
  return results;
}

async function someCluster(podDelay_s: number) {
  const cluster = await startTestCluster({ podDelay_s });
  onTestFinished(() => cluster.stop());
  return ["--kubeconfig", cluster.kubeconfig];
}

const rows: Record<string, object> = {};
afterAll(() => console.table(rows));

async function compareEngines(label: string, scenario: string, flags: string[]) {
  const live = await liveRuns(SEEDS.map((seed) => [scenario, "--seed", `${seed}`, ...flags]));
  const embedded = await Promise.all(SEEDS.map((seed) => run(scenario, { seed })));
  const story = ({ incidents }: RunResult) =>
    incidents.map(({ outcome, diagnosed, recovered_by }) => `${outcome} ${diagnosed} ${recovered_by}`).join();
  const agree = live.filter((result, index) => story(result) === story(embedded[index]!)).length;
  const meanOf = (results: RunResult[], time: "detect_s" | "recover_s") =>
    mean(
      results.flatMap(({ incidents, horizon_s }) =>
        incidents.filter(({ onset_s }) => onset_s !== null).map((one) => one[time] ?? horizon_s),
      ),
    );

  const row: Record<string, string> = { "seeds that agree": `${agree} of ${SEEDS.length}` };
  rows[label] = row;
  expect.soft(agree).toBeGreaterThanOrEqual(9);
  for (const time of ["detect_s", "recover_s"] as const) {
    const [real, modelled] = [meanOf(live, time), meanOf(embedded, time)];
    row[`${time}, live / embedded`] = `${real.toFixed(1)} / ${modelled.toFixed(1)}`;
    expect.soft(Math.abs(real - modelled), time).toBeLessThanOrEqual(Math.max(10, modelled / 10));
  }
  row["worst lag_s"] = Math.max(...live.map(({ engine }) => engine.lag_s)).toFixed(1);
}

describeWithNats("live against embedded, on NATS", () => {
  it.each(ON_NATS)("%s", (scenario) => compareEngines(scenario, scenario, []));
});

describeWithKubernetes("live against embedded, on NATS and Kubernetes", () => {
  it.each(ON_KUBERNETES)(
    "$scenario, with pods that take $delay_s s to start and to stop",
    async ({ scenario, delay_s }) => {
      await compareEngines(`${scenario}, ${delay_s} s pods`, scenario, await someCluster(delay_s));
    },
  );

  it("passes every built-in scenario", async () => {
    const flags = await someCluster(1);
    // A live day would take 12 minutes, and has nothing that `healthy` lacks.
    const hourLong = builtIns("scenario").filter(({ name }) => name !== "healthy-day");
    const results = await liveRuns(hourLong.map(({ name }) => [name, ...flags]));
    expect(results.filter(({ verdict }) => verdict !== "pass")).toEqual([]);
  });
});
