import { expect } from "vitest";
import { Random } from "../../../src/sim/random.js";
import { embeddedCluster } from "../../../src/sim/cluster.js";
import { Scheduler } from "../../../src/sim/scheduler.js";
import { shapeOf } from "../../support/cluster-contract.js";
import type { Live } from "./live.js";

const COMMANDS = ["rollOut", "rollOut", "deletePod", "evictPod", "Recreate", "RollingUpdate"] as const;

/** Gives each agent a random command in each round, on both clusters, and compares their settled states. */
export async function expectSameAsModel(live: Live, agents: string[], rounds: number) {
  const scheduler = new Scheduler();
  const model = embeddedCluster(scheduler, { agents, strategy: "RollingUpdate" });
  const chance = new Random("against-model");
  const history = agents.map((): string[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, agent] of agents.entries()) {
      const command = chance.pick(COMMANDS);
      history[index]!.push(command);
      for (const cluster of [model, live.cluster]) {
        if (command === "Recreate" || command === "RollingUpdate") cluster.setStrategy(agent, command);
        else cluster[command](agent);
      }
    }
    scheduler.runUntil(scheduler.now + 60);
    await live.rest();
    for (const [index, agent] of agents.entries()) {
      const [real, modelled] = [live.cluster, model].map((cluster) => cluster.state(agent));
      expect(shapeOf(real!), history[index]!.join(", ")).toEqual(shapeOf(modelled!));
      expect(real!.keepsOldPod).toBe(modelled!.keepsOldPod);
      expect(live.outsideChanges(agent)).toEqual([]);
    }
  }
}
