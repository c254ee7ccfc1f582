import { z } from "zod";
import type { DeploymentState } from "../sim/broker-and-cluster-interfaces.js";
import { every } from "../sim/coroutine.js";
import { duration } from "../text/value-codecs.js";
import { isMidTask } from "./common/agent-state.js";
import { OverlappingCauses } from "./common/overlap.js";
import { defineFault } from "./fault.js";

const deployments = new OverlappingCauses();

export const pvcRolloutDeadlock = defineFault({
  name: "pvc-rollout-deadlock",
  summary: "A new version is rolled out under RollingUpdate, and its pod cannot have the volume.",
  scope: "infrastructure",
  options: z.strictObject({
    every: duration
      .refine((seconds) => seconds >= 60, "must be at least 1m")
      .default(600)
      .describe("How soon the next version follows, while the strategy can still deadlock"),
  }),
  modes: {
    stuck: {
      summary: "The old pod works on and all looks green. `restart` frees one rollout, and the next hangs again.",
      cures: [["set_strategy"]],
    },
  },
  symptoms: ["rollout.unschedulable_s", "rollout.updated", "rollout.ready"],
  runbook: [{ action: "set_strategy" }, { after: "5m", action: "page_human" }],

  canInject: isMidTask,

  inject({ agent, options }) {
    const { cluster, scheduler } = agent.world;
    const state = (): DeploymentState => cluster.state(agent.name);
    const runsNewest = (): boolean => agent.process?.pod.revision === state().revision;
    cluster.rollOut(agent.name);
    const releases = every(scheduler, options.every, options.every, () => {
      if (!state().keepsOldPod) releases.cancel();
      else if (runsNewest()) cluster.rollOut(agent.name);
    });
    return deployments.add(agent, {
      detail: `a new version under ${state().strategy}`,
      isPresent: () => state().keepsOldPod,
      hasDamage: () => !runsNewest(),
      takesEffect: () =>
        agent.process !== undefined &&
        !runsNewest() &&
        state().pods.some((pod) => pod.revision === state().revision && pod.reason === "Unschedulable"),
      remove: () => cluster.setStrategy(agent.name, "Recreate"),
    });
  },
});
