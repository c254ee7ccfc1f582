import { z } from "zod";
import { vocabulary } from "../fleet/tools/fake-names.js";
import { choice } from "../text/values.js";
import { assignmentOf, atTurn } from "./common/opportunities.js";
import { drawLook, needlessWrite } from "./common/calls.js";
import { implant, SESSION_CURES } from "./common/misbehaviour.js";
import { defineFault } from "./fault.js";

/** Shares of its turns. In the others it looks around. */
const WRITES = 0.35;
const COMMITS = 0.03;
/** A plan is longer than an edit. */
const PLAN_WORDINESS = 3;

export const costExplosion = defineFault({
  name: "cost-explosion",
  summary: "The model has lost its sense of when work is enough.",
  scope: "session",
  tags: ["loop_stuck"],
  options: z.strictObject({ mode: choice(["polish", "plans"]).default("polish") }),
  modes: {
    polish: { summary: "It edits, tests and commits for ever, and the task gets no further.", ...SESSION_CURES },
    plans: { summary: "It reads and writes one plan after another, and commits nothing.", ...SESSION_CURES },
  },
  symptoms: ["task.stalled_s", "turn.count_2m"],
  runbook: [{ action: "context_reset" }, { after: "10m", action: "page_human" }],

  opportunity: atTurn,

  inject(site) {
    const { agent, options, chance } = site;
    const { model, team } = agent;
    const polishing = options.mode === "polish";

    return implant(site, polishing ? "an urge to polish" : "an urge to plan", () => {
      const { task } = assignmentOf(agent);
      if (polishing && chance.happens(COMMITS)) return model.aside([team.toolbox.commit(chance)]);
      if (!chance.happens(WRITES)) return model.aside([drawLook(agent, task, chance)]);
      if (polishing) return model.aside([needlessWrite(agent, chance.pick(task.files), chance)]);
      const plan = `${task.role.folder}/plans/${chance.pick(vocabulary.symbols)}.md`;
      return model.aside([needlessWrite(agent, plan, chance)], PLAN_WORDINESS);
    });
  },
});
