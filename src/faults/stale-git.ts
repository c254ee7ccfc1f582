import { z } from "zod";
import { landCommits } from "../fleet/background-activity.js";
import { countRange } from "../text/value-codecs.js";
import { isMidTask } from "./common/agent-state.js";
import { addCause } from "./common/overlap.js";
import { setWording, WORDING } from "./common/variation.js";
import { defineFault } from "./fault.js";

const MAX_COMMITS = 10_000;

export const staleGit = defineFault({
  name: "stale-git",
  summary: "The workspace stops following main, and main moves on.",
  scope: "workspace",
  options: z.strictObject({
    commits: countRange
      .refine(({ min, max }) => min >= 1 && max <= MAX_COMMITS, `must be from 1 to ${MAX_COMMITS}`)
      .default({ min: 2, max: 60 })
      .describe("How far main moves at once"),
    ...WORDING,
  }),
  modes: {
    behind: {
      summary: "The agent looks busy, redoes finished work, and conflicts at the merge.",
      cures: [["workspace_sync"]],
    },
  },
  symptoms: ["git.behind", "git.behind_after_commit"],
  runbook: [{ action: "workspace_sync" }, { after: "5m", action: "page_human" }],

  canInject: isMidTask,

  inject(target) {
    const { agent, fleet, options, random } = target;
    setWording(target, "merge_conflict");
    const { workspace } = agent;
    const commits = random.integer(options.commits);
    landCommits(fleet.world, fleet.main, commits - 1, random);
    // One of the commits does part of this agent's task.
    fleet.main.land(1, [random.pick(agent.assignment?.task.files ?? [])]);
    return {
      detail: `main moves on by ${commits} commits`,
      ...addCause(workspace.pullBlocks),
      hasDamage: () => workspace.outdatedFrom !== undefined,
      takesEffect: (event) => event.kind === "pull",
    };
  },
});
