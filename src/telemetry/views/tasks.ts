import type { TaskEvent } from "../../protocol/telemetry.js";
import { Recent } from "../windows.js";
import { Topic } from "./topics.js";

const CLOSED_KEPT = 50;
/** A task whose closing record was lost would otherwise be kept for ever. */
const UNFINISHED_KEPT = 200;

/** Where an unfinished task is, and how it came there. */
export interface Custody {
  holder: TaskView;
  /** The time of its latest record. */
  t: number;
  handovers: number;
}

export interface ClosedTask {
  id: string;
  t: number;
  /** `completed`, or why it was stopped. */
  outcome: string;
  /** Undefined where the steps that would tell may have been lost. */
  pushed: boolean | undefined;
}

/** The records of one agent's tasks. */
export class TaskView {
  /** `deadline` counts from the start of the run, as `t` does. */
  readonly unfinished = new Map<string, { latest: TaskEvent; deadline: number }>();
  readonly closed = new Recent<ClosedTask>(CLOSED_KEPT);
  setbackAt: number | undefined;
  /** The latest time that a task went from this agent to another, or came from one. */
  handover: { id: string; t: number; count: number } | undefined;

  constructor(private readonly fleet: { custody: Map<string, Custody>; changed: number }) {}

  /** Records of different tasks do not overtake each other, so order is kept for each task by itself. */
  observe(task: TaskEvent, pushed: boolean | undefined): void {
    const { fleet, unfinished } = this;
    const { task_id: id, t } = task;
    const known = unfinished.get(id);
    const custody = fleet.custody.get(id) ?? { holder: this, t, handovers: 0 };
    if (t < custody.t || (known === undefined && this.closedSince(task))) return;
    if (custody.holder !== this) {
      custody.holder.unfinished.delete(id);
      custody.holder.handover = this.handover = { id, t, count: ++custody.handovers };
      custody.holder = this;
      fleet.changed |= Topic.task;
    }
    custody.t = t;
    if (known !== undefined && task.progress_percent < known.latest.progress_percent) this.setbackAt = t;
    if (task.status === "completed" || task.status === "stopped") {
      fleet.custody.delete(id);
      unfinished.delete(id);
      const outcome = task.status === "completed" ? task.status : (task.stop_reason ?? task.status);
      this.closed.add({ id, t, outcome, pushed });
    } else {
      const deadline = known?.deadline ?? t + Date.parse(task.sla_deadline) / 1000 - task.ts;
      unfinished.set(id, { latest: task, deadline });
      fleet.custody.set(id, custody);
    }
  }

  /** Forgets the oldest unfinished tasks past the limit, but never the one in hand. */
  trim(inHand: string | null | undefined): void {
    for (const id of this.unfinished.keys()) {
      if (this.unfinished.size <= UNFINISHED_KEPT) return;
      if (id === inHand) continue;
      this.unfinished.delete(id);
      this.fleet.custody.delete(id);
    }
  }

  /** Whether the task was completed before this time, and has not been opened again. */
  completedBefore(id: string, t: number): boolean {
    if (this.fleet.custody.has(id)) return false;
    const last = this.closed.values.findLast((task) => task.id === id);
    return last?.outcome === "completed" && last.t < t;
  }

  /** Whether this record is older than the task's closing. A stopped task may be assigned again in the same moment. */
  private closedSince({ task_id, t, status }: TaskEvent): boolean {
    return this.closed.values.some(
      (task) => task.id === task_id && (task.t > t || (task.t === t && status !== "assigned")),
    );
  }
}
