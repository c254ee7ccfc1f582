import { z } from "zod";
import type { Turn } from "../fleet/model/turn.js";
import { vocabulary } from "../fleet/tools/fake-names.js";
import { choice } from "../text/value-codecs.js";
import { assignmentOf, isAtTurn } from "./common/agent-state.js";
import { drawReadOnlyCall, needlessWrite } from "./common/calls.js";
import { addBias, SESSION_CURES } from "./common/bias.js";
import { drawStrength, STRENGTH } from "./common/variation.js";
import { defineFault } from "./fault.js";

/** Shares of the model's turns. In the others it only reads. */
const WRITE_SHARE = 0.35;
const COMMIT_SHARE = 0.03;
/** A plan is longer than an edit. */
const PLAN_VERBOSITY = 3;

export const costExplosion = defineFault({
  name: "cost-explosion",
  summary: "The model has lost its sense of when work is enough.",
  scope: "session",
  tags: ["loop_stuck"],
  options: z.strictObject({ mode: choice(["polish", "plans"]).default("polish"), ...STRENGTH }),
  modes: {
    polish: { summary: "It edits, tests and commits for ever, and the task gets no further.", ...SESSION_CURES },
    plans: { summary: "It reads and writes one plan after another, and commits nothing.", ...SESSION_CURES },
  },
  symptoms: ["task.stalled_s", "turn.count_2m"],
  runbook: [{ action: "context_reset" }, { after: "10m", action: "page_human" }],

  canInject: isAtTurn,

  inject(target) {
    const { agent, options, random } = target;
    const { model, toolbox } = agent;
    const polishing = options.mode === "polish";

    function overdo(): Turn {
      const { task } = assignmentOf(agent);
      if (polishing && random.happens(COMMIT_SHARE)) return model.offPlanTurn([toolbox.commit(random)]);
      if (!random.happens(WRITE_SHARE)) return model.offPlanTurn([drawReadOnlyCall(agent, task, random)]);
      if (polishing) return model.offPlanTurn([needlessWrite(agent, random.pick(task.files), random)]);
      const plan = `${task.role.folder}/plans/${random.pick(vocabulary().symbols)}.md`;
      return model.offPlanTurn([needlessWrite(agent, plan, random)], PLAN_VERBOSITY);
    }
    return addBias(target, polishing ? "an urge to polish" : "an urge to plan", overdo, drawStrength(target));
  },
});
