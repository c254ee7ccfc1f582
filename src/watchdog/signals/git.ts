import { number, type Signal } from "./signal.js";
import { Dependency } from "../../telemetry/views/change-flags.js";

const { catchAll, status } = Dependency;

/** How far an agent's workspace is ahead of or behind main. */
export const gitSignals: Record<string, Signal> = {
  "git.ahead": number(status, (view) => view.status.latest?.git?.ahead),
  "git.behind": number(status, (view) => view.status.latest?.git?.behind),
  "git.behind_after_commit": number(
    catchAll,
    (view) => view.status.latest?.git && view.status.behindAfterCommit,
    "Commits of main that were missing before the agent's last commit and pull, and still are",
  ),
};
