import { z } from "zod";
import { landCommits } from "../fleet/background-activity.js";
import { countRange } from "../text/values.js";
import { midTask } from "./common/opportunities.js";
import { hold } from "./common/overlap.js";
import { defineFault } from "./fault.js";

const MOST_COMMITS = 10_000;

export const staleGit = defineFault({
  name: "stale-git",
  summary: "The workspace stops following main, and main moves on.",
  scope: "workspace",
  options: z.strictObject({
    commits: countRange
      .refine(({ min, max }) => min >= 1 && max <= MOST_COMMITS, `must be from 1 to ${MOST_COMMITS}`)
      .default({ min: 10, max: 60 })
      .describe("How far main moves at once"),
  }),
  modes: {
    behind: {
      summary: "The agent looks busy, redoes finished work, and conflicts at the merge.",
      cures: [["workspace_sync"]],
    },
  },
  symptoms: ["git.behind", "git.behind_after_commit"],
  runbook: [{ action: "workspace_sync" }, { after: "5m", action: "page_human" }],

  opportunity: midTask,

  inject({ agent, fleet, options, chance }) {
    const { workspace } = agent;
    const commits = chance.count(options.commits);
    landCommits(fleet.world, fleet.main, commits - 1, chance);
    // One of the commits does part of this agent's task.
    fleet.main.land(1, [chance.pick(agent.assignment?.task.files ?? [])]);
    return {
      detail: `main moves on by ${commits} commits`,
      ...hold(workspace.pullBlocks),
      damaged: () => workspace.outdatedFrom !== undefined,
      strikes: (moment) => moment.kind === "pull",
    };
  },
});
