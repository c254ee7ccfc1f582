import { STOP_REASONS } from "../../protocol/trajectory.js";
import type { TaskEvent } from "../../protocol/telemetry.js";
import { age, flag, number, timeVarying, type Signal, secondsSince, text, windowCount } from "./signal.js";
import type { ClosedTask } from "../../telemetry/views/tasks.js";
import { Dependency } from "../../telemetry/views/change-flags.js";
import type { AgentView } from "../../telemetry/views/agent-view.js";

const { heartbeat, activity, task } = Dependency;

const currentTask = (view: AgentView): TaskEvent | undefined =>
  view.tasks.unfinished.get(view.heartbeat?.task ?? "")?.latest;
const lastClosed = (view: AgentView): ClosedTask | undefined => view.tasks.closed.values.at(-1);

/** An agent's tasks: the current one, the last one closed, and the last one handed over. */
export const taskSignals: Record<string, Signal> = {
  "task.priority": text(activity | task, (view) => currentTask(view)?.priority, "", {
    values: ["high", "normal", "low"],
  }),
  "task.progress_percent": number(activity | task, (view) => currentTask(view)?.progress_percent, "", {
    range: { max: 100 },
  }),
  "task.progress_age_s": age(
    activity | task,
    (view, t) => secondsSince(currentTask(view)?.t, t),
    "Since the record of the task in hand changed",
  ),
  "task.stalled_s": age(
    activity | task,
    (view, t) => {
      const record = currentTask(view);
      return (
        record && secondsSince(Math.max(record.t, view.remedyAt ?? -Infinity, view.steps.startedAt, view.lostAt), t)
      );
    },
    "Since the record of the task in hand changed. A remedy, a new session or lost telemetry starts it again too",
  ),
  "task.setback_s": age(
    task,
    (view, t) => secondsSince(view.tasks.setbackAt, t),
    "Since a task's progress last went backwards",
  ),
  "task.setbacks_30m": windowCount(
    task,
    (view, t) => view.tasks.setbacks.countAt(t),
    "How often a task's progress has gone backwards in the last 30 minutes, and since the last remedy",
  ),
  "task.repeated": flag(
    heartbeat | task,
    ({ heartbeat, tasks }) =>
      heartbeat && typeof heartbeat.task === "string" && tasks.completedBefore(heartbeat.task, heartbeat.t),
    "Whether the last heartbeat names a task that was already completed",
  ),
  "task.overdue_s": timeVarying(
    task,
    (view, t) => {
      let latest: number | undefined;
      for (const { deadline } of view.tasks.unfinished.values())
        if (deadline <= t) latest = Math.max(latest ?? deadline, deadline);
      return secondsSince(latest, t);
    },
    "Since an unfinished task last passed its SLA deadline",
  ),

  "closed.age_s": age(
    task,
    (view, t) => secondsSince(lastClosed(view)?.t, t),
    "Since one of the agent's tasks was last completed or stopped",
  ),
  "closed.outcome": text(
    task,
    (view) => lastClosed(view)?.outcome,
    "`completed`, or else that task's `stop_reason`, such as `gave_up`",
    { usualValues: ["completed", ...STOP_REASONS] },
  ),
  "closed.progress_percent": number(
    task,
    (view) => lastClosed(view)?.progress,
    "The progress that the record of the task last closed had shown until then",
  ),
  "closed.pushed": flag(
    task,
    (view) => lastClosed(view)?.pushed,
    "Whether `git push`, `gh pr create` or `gh pr merge` had succeeded for the task last closed; absent if that may have been lost",
  ),

  "handover.age_s": age(
    task,
    (view, t) => secondsSince(view.tasks.handover?.t, t),
    "Since a task last passed between this agent and another, either way",
  ),
  "handover.task": text(task, (view) => view.tasks.handover?.id, "That task's id"),
  "handover.count": number(
    task,
    (view) => view.tasks.handover?.count,
    "How often the task last handed over had changed hands by then",
  ),
};
