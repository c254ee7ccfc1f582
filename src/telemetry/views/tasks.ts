import type { TaskEvent } from "../../protocol/telemetry.js";
import { RecentValues, SlidingWindowCounter } from "../sliding-windows.js";
import { Dependency } from "./change-flags.js";

const MAX_CLOSED_TASKS = 50;
/** A task whose closing event was lost would otherwise be kept for ever. */
const MAX_UNFINISHED_TASKS = 200;

/** Which agent owns an unfinished task, and how often the task has been handed over. */
export interface TaskOwnership {
  owner: TaskView;
  /** The time of the task's latest event. */
  t: number;
  handovers: number;
}

export interface ClosedTask {
  id: string;
  t: number;
  /** `completed`, or why it was stopped. */
  outcome: string;
  /** Whether the work was pushed. Undefined if the steps that would show it may have been lost. */
  pushed: boolean | undefined;
  /** The progress that its record showed before it was closed. */
  progress: number | undefined;
}

/** One agent's unfinished and recently closed tasks. */
export class TaskView {
  /** `deadline` counts from the start of the run, as `t` does. */
  readonly unfinished = new Map<string, { latest: TaskEvent; deadline: number }>();
  readonly closed = new RecentValues<ClosedTask>(MAX_CLOSED_TASKS);
  setbackAt: number | undefined;
  readonly setbacks = new SlidingWindowCounter(1800);
  /** The latest time that a task went from this agent to another, or came from one. */
  handover: { id: string; t: number; count: number } | undefined;

  constructor(private readonly crossAgent: { taskOwnership: Map<string, TaskOwnership>; changed: number }) {}

  /** Order is checked for each task separately, because one task's event does not make another task's outdated. */
  observe(task: TaskEvent, pushed: boolean | undefined): void {
    const { crossAgent, unfinished } = this;
    const { task_id: id, t } = task;
    const known = unfinished.get(id);
    const ownership = crossAgent.taskOwnership.get(id) ?? { owner: this, t, handovers: 0 };
    if (t < ownership.t || (known === undefined && this.isOlderThanClosing(task))) return;
    if (ownership.owner !== this) {
      ownership.owner.unfinished.delete(id);
      ownership.owner.handover = this.handover = { id, t, count: ++ownership.handovers };
      ownership.owner = this;
      crossAgent.changed |= Dependency.task;
    }
    ownership.t = t;
    if (known !== undefined && task.progress_percent < known.latest.progress_percent) {
      this.setbackAt = t;
      this.setbacks.add(t);
    }
    if (task.status === "completed" || task.status === "stopped") {
      crossAgent.taskOwnership.delete(id);
      unfinished.delete(id);
      const outcome = task.status === "completed" ? task.status : (task.stop_reason ?? task.status);
      this.closed.add({ id, t, outcome, pushed, progress: known?.latest.progress_percent });
    } else {
      const deadline = known?.deadline ?? t + Date.parse(task.sla_deadline) / 1000 - task.ts;
      unfinished.set(id, { latest: task, deadline });
      crossAgent.taskOwnership.set(id, ownership);
    }
  }

  /** Forgets the oldest unfinished tasks past the limit, but never the current task. */
  trim(currentTaskId: string | null | undefined): void {
    for (const id of this.unfinished.keys()) {
      if (this.unfinished.size <= MAX_UNFINISHED_TASKS) return;
      if (id === currentTaskId) continue;
      this.unfinished.delete(id);
      this.crossAgent.taskOwnership.delete(id);
    }
  }

  /** Whether the task was completed before this time, and has not been opened again. */
  completedBefore(id: string, t: number): boolean {
    if (this.crossAgent.taskOwnership.has(id)) return false;
    const last = this.closed.values.findLast((task) => task.id === id);
    return last?.outcome === "completed" && last.t < t;
  }

  /**
   * Whether this event is older than the task's closing. A stopped task may be assigned again at the same timestamp.
   */
  private isOlderThanClosing({ task_id, t, status }: TaskEvent): boolean {
    return this.closed.values.some(
      (task) => task.id === task_id && (task.t > t || (task.t === t && status !== "assigned")),
    );
  }
}
