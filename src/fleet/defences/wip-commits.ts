import { time } from "../../protocol/shared-schemas.js";
import { periodicJob } from "./common/periodic-job.js";
import { defineDefence } from "./definition.js";

export const wipCommits = defineDefence({
  name: "wip_commits",
  summary: "Commits the work in progress, so that a task which comes again goes on from there.",
  cost: "`time` for each commit.",
  settings: { every: time(1).prefault("15m"), time: time().prefault("3s") },

  start: ({ runtime, settings }) => periodicJob(runtime, settings, (assignment) => assignment.commitWip()),
});
