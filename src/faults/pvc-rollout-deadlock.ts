import { z } from "zod";
import type { DeploymentState } from "../sim/ports.js";
import { every } from "../sim/routine.js";
import { duration } from "../text/values.js";
import { midTask } from "./common/opportunities.js";
import { SharedParts } from "./common/overlap.js";
import { defineFault } from "./fault.js";

const deployments = new SharedParts();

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

  opportunity: midTask,

  inject({ agent, options }) {
    const { cluster, scheduler } = agent.world;
    const state = (): DeploymentState => cluster.state(agent.name);
    const runsNewest = (): boolean => agent.process?.pod.revision === state().revision;
    cluster.rollOut(agent.name);
    const releases = every(scheduler, options.every, options.every, () => {
      if (!state().keepsOldPod) releases.cancel();
      else if (runsNewest()) cluster.rollOut(agent.name);
    });
    return deployments.share(agent, {
      detail: `a new version under ${state().strategy}`,
      present: () => state().keepsOldPod,
      damaged: () => !runsNewest(),
      strikes: () =>
        agent.process !== undefined &&
        !runsNewest() &&
        state().pods.some((pod) => pod.revision === state().revision && pod.reason === "Unschedulable"),
      lift: () => cluster.setStrategy(agent.name, "Recreate"),
    });
  },
});
