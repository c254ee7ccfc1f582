import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { embeddedCluster } from "../../src/sim/cluster.js";
import type { DeploymentState } from "../../src/sim/broker-and-cluster-interfaces.js";
import { Scheduler } from "../../src/sim/scheduler.js";
import { clusterContract, DONE, OOM_KILLED, shapeOf, STUCK } from "../support/cluster-contract.js";

const commands = fc.array(
  fc.record({
    wait_s: fc.constantFrom(0, 0.5, 1, 2, 5),
    command: fc.constantFrom("deletePod", "evictPod", "rollOut", "Recreate", "RollingUpdate"),
  }),
  { maxLength: 25 },
);

function play(steps: { wait_s: number; command: string }[]) {
  const scheduler = new Scheduler();
  const cluster = embeddedCluster(scheduler, { agents: ["cto", "ceo"], strategy: "RollingUpdate" });
  const changes: { t: number; agent: string; state: DeploymentState }[] = [];
  cluster.onChange((agent, state) => changes.push({ t: scheduler.now, agent, state }));
  for (const { wait_s, command } of steps) {
    scheduler.runUntil(scheduler.now + wait_s);
    if (command === "Recreate" || command === "RollingUpdate") cluster.setStrategy("cto", command);
    else cluster[command as "rollOut"]("cto");
  }
  scheduler.runUntil(scheduler.now + 10);
  return { changes, state: cluster.state("cto"), scheduler };
}

describe("the embedded cluster", () => {
  clusterContract(() => {
    const scheduler = new Scheduler();
    const cluster = embeddedCluster(scheduler, { agents: ["cto"], strategy: "RollingUpdate" });
    async function until(condition: () => boolean) {
      while (!condition() && scheduler.nextTime < Infinity) scheduler.runUntil(scheduler.nextTime);
      return scheduler.now;
    }
    return { cluster, agent: "cto", rest: async () => scheduler.runUntil(scheduler.now + 60), until };
  });

  it("doubles the back-off from 10 s up to 5 minutes, and forgets it after 10 minutes of running", () => {
    const scheduler = new Scheduler();
    const cluster = embeddedCluster(scheduler, { agents: ["cto"], strategy: "RollingUpdate" });
    const downtimes_s = [5, 5, 5, 5, 5, 5, 5, 599, 600, 5].map((runs_s) => {
      const exitsAt = scheduler.now + runs_s;
      scheduler.runUntil(exitsAt);
      cluster.exitContainer("cto", OOM_KILLED);
      while (scheduler.nextTime < Infinity) scheduler.runUntil(scheduler.nextTime);
      return scheduler.now - exitsAt;
    });
    expect(downtimes_s).toEqual([1, 10, 20, 40, 80, 160, 300, 300, 1, 10]);
  });

  it("takes 1 s to stop a pod and 2 s to start one", () => {
    const { changes } = play([{ wait_s: 10, command: "deletePod" }]);
    expect(changes.map(({ t, state }) => [t, shapeOf(state)])).toEqual([
      [10, ["new Terminating", "new Unschedulable"]],
      [11, ["new Pending"]],
      [13, DONE],
    ]);
  });

  it("never readies a pod that is deleted as it starts", () => {
    const { changes } = play([0, 2.5].map((wait_s) => ({ wait_s, command: "deletePod" })));
    expect(changes.filter(({ state }) => state.pods.some((pod) => pod.ready)).map(({ t }) => t)).toEqual([5.5]);
  });

  it("comes to rest, done or deadlocked, after any commands at any moments, and always in the same way", () => {
    const property = fc.property(commands, (steps) => {
      const { changes, state, scheduler } = play(steps);
      expect(state.keepsOldPod ? [DONE, STUCK] : [DONE]).toContainEqual(shapeOf(state));
      expect(scheduler.nextTime).toBe(Infinity);
      for (const change of changes) {
        expect(change.agent).toBe("cto");
        expect(change.state.pods.filter((pod) => pod.reason !== "Unschedulable").length).toBeLessThanOrEqual(1);
      }
      expect(play(steps).changes).toEqual(changes);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
