import type { Arm } from "./common/define.js";
import { chore } from "./common/periodic-job.js";

export const wipCommits: Arm<"wip_commits"> = ({ bench, settings }) =>
  chore(bench, settings, (assignment) => assignment.commitWip());
