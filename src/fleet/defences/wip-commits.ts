import { chore } from "./chore.js";
import type { Arm } from "./post.js";

export const wipCommits: Arm<"wip_commits"> = ({ bench, settings }) =>
  chore(bench, settings, (assignment) => assignment.shelve());
