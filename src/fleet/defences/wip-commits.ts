import type { Arm } from "./arm.js";
import { chore } from "./chore.js";

export const wipCommits: Arm<"wip_commits"> = ({ bench, settings }) =>
  chore(bench, settings, (assignment) => assignment.commitWip());
