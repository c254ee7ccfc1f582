import type { Random } from "../../sim/random.js";
import type { RoleSpec } from "../../protocol/inputs.js";
import type { Priority, TaskEvent } from "../../protocol/telemetry.js";
import type { StopReason } from "../../protocol/trajectory.js";
import type { Handoff } from "../model/wrong-facts.js";
import type { MarkAttemptLost } from "../agent/time-ledger.js";
import type { TaskBrief } from "../model/task-brief.js";
import { Plan, type PlanStep } from "../model/task-plan.js";
import type { Profile } from "../agent/profile.js";
import type { Bias } from "../model/turn.js";
import { drawFile, vocabulary } from "../tools/fake-names.js";
import { TASK_KEYS } from "./replicated-store.js";
import type { World } from "../world.js";

const PRIORITIES: Priority[] = ["high", "normal", "normal", "normal", "low"];

export interface NewTask {
  id: string;
  agent: string;
  role: RoleSpec;
  length_s: number;
  assignedAt: number;
  forbidden: string[];
}

/** What an inbox carries. */
export interface TaskMessage {
  task_id: string;
  title: string;
  priority: Priority;
  files: string[];
  requirements: string[];
  /** Where in the plan to begin: not 0 when the task was handed over. */
  step: number;
}

/** What the store holds. */
export type TaskRecord = Pick<TaskEvent, "status" | "assigned_to" | "progress_percent">;

/** Why a task is stopped: `reason` is for programs, and `message` for people. */
export interface TaskStop {
  reason: StopReason;
  message: string;
}

export const taskKey = (id: string): string => TASK_KEYS + id;

/** One piece of work, and the record that the fleet keeps of it. */
export class Task implements TaskBrief {
  readonly id: string;
  readonly role: RoleSpec;
  readonly length_s: number;
  readonly forbidden: string[];
  readonly title: string;
  readonly priority: Priority;
  readonly files: string[];
  readonly requirements: string[];
  assignedTo: string;
  status: TaskEvent["status"] = "assigned";
  readonly ending: TaskBrief["ending"];
  /** How many more times the task passes between two agents before its last stage. A review takes two. */
  handoversDue: number;
  /** The agents that have handed the task on. `pinnedTo` is the agent that must keep it, if any. */
  readonly handedOnBy = new Set<string>();
  handovers = 0;
  pinnedTo: string | undefined;
  /** The agents that have handed the task on since its last useful step. */
  readonly awaitedBy = new Set<string>();
  /** What other agents have said about the task, and its agent has not read yet. */
  readonly handoffs: Handoff[] = [];
  /** Biases that the task's wording causes in any agent that works on it. */
  readonly biases = new Set<Bias>();
  /** Counts the times that someone other than its agent has changed the task's requirements. */
  revision = 0;
  stops = 0;
  /** The earlier attempts, whose work is lost if the task is given up. */
  readonly attempts: MarkAttemptLost[] = [];
  /** When the task's record was last written. */
  changedAt = 0;
  /** The truth about a closed task whose work never reached main, or is wrong there. */
  defect: "undone" | "wrong" | undefined;
  /** The stream sequence of its message, once that was delivered, and whether the deliveries ran out. */
  message: { sequence?: number; exhausted?: boolean } = {};

  private readonly assignedAt: string;
  private readonly deadline: string;
  private stopReason: string | undefined;
  private acceptedAt: string | null = null;
  private progress: { at: string | null; percent: number; notes: string };
  private drawnPlan: Plan | undefined;
  private retryRandom: Random | undefined;
  private furthestAttempt = -1;

  constructor(
    private readonly world: World,
    /** That of its first agent, for whom its plan is drawn. */
    readonly profile: Profile,
    spec: NewTask,
    private readonly onSent: (agent: string) => void,
  ) {
    const random = world.random(spec.id, "brief");
    const drawDistinct = (min: number, max: number, draw: () => string): string[] => {
      const drawn: string[] = [];
      for (let left = random.integer({ min, max }); left > 0; left--) {
        const one = draw();
        if (!drawn.includes(one)) drawn.push(one);
      }
      return drawn;
    };
    this.id = spec.id;
    this.role = spec.role;
    this.length_s = spec.length_s;
    this.forbidden = spec.forbidden;
    this.assignedTo = spec.agent;
    this.title = random.pick(vocabulary().titles);
    this.priority = random.pick(PRIORITIES);
    this.files = drawDistinct(3, 7, () => drawFile(spec.role, random));
    this.requirements = drawDistinct(2, 4, () => random.pick(vocabulary().requirements));
    this.handoversDue = Number(random.happens(profile.spec.tasks.handed_over));
    const { reviews, impossible_tasks, unpushed_tasks } = world.spec.look_alikes;
    if (random.happens(reviews.chance)) this.handoversDue = 2;
    while (this.handoversDue >= 2 && random.happens(reviews.again)) this.handoversDue++;
    this.ending = random.happens(unpushed_tasks.chance) ? "no_push" : "push";
    if (random.happens(impossible_tasks.chance)) this.ending = "give_up";
    this.assignedAt = world.iso(spec.assignedAt);
    this.deadline = world.iso(spec.assignedAt + spec.length_s * profile.spec.tasks.sla_factor);
    this.progress = { at: null, percent: 0, notes: this.title };
  }

  get closed(): boolean {
    return this.status === "completed" || this.status === "stopped";
  }

  get plan(): Plan {
    const { spec, toolbox } = this.profile;
    return (this.drawnPlan ??= new Plan(spec, toolbox, this, this.world.random(this.id, "plan")));
  }

  /** The plan's step, with its times drawn again if it has been tried before. */
  attempt(position: number): PlanStep {
    const step = this.plan.at(position);
    if (step === undefined) throw new Error(`Task ${this.id} has no step ${position}.`);
    if (position <= this.furthestAttempt) {
      return this.plan.redraw(step, (this.retryRandom ??= this.world.random(this.id, "retries")));
    }
    this.furthestAttempt = position;
    return step;
  }

  assign(agent: string, step: number): void {
    const { id: task_id, title, priority, files, requirements } = this;
    this.assignedTo = agent;
    this.message = {};
    this.defect = undefined;
    this.change("assigned");
    const message: TaskMessage = { task_id, title, priority, files, requirements, step };
    this.world.broker.inboxes.send(agent, message);
    this.onSent(agent);
  }

  accept(step: number): void {
    this.acceptedAt = this.world.iso();
    this.progress = { ...this.progress, percent: this.percentAt(step) };
    this.change("in_progress");
  }

  reportProgress(step: number, notes: string): void {
    this.progress = { at: this.world.iso(), percent: this.percentAt(step), notes };
    this.change("in_progress");
  }

  /** The task's branch was deleted when it was closed, so it starts over. */
  reopen(): void {
    this.stops = 0;
    this.progress = { at: this.world.iso(), percent: 0, notes: "Reopened" };
    this.assign(this.assignedTo, 0);
  }

  revise(notes: string): void {
    this.revision++;
    this.progress = { ...this.progress, notes };
    this.change(this.status);
  }

  complete(): void {
    this.progress = { at: this.world.iso(), percent: 100, notes: "Done" };
    this.change("completed");
  }

  stop({ reason, message: sentence }: TaskStop, undone: boolean): void {
    this.stops++;
    if (undone) this.defect = "undone";
    this.stopReason = reason;
    this.progress = { ...this.progress, at: this.world.iso(), notes: sentence };
    this.change("stopped");
  }

  /** Frees the plan. A copy that is run later draws the same one again. */
  freePlan(): void {
    this.drawnPlan = undefined;
    this.attempts.length = 0;
  }

  report(): void {
    const { world, progress } = this;
    const event: TaskEvent = {
      type: "task",
      agent: this.assignedTo,
      t: world.t,
      ts: world.ts,
      task_id: this.id,
      assigned_to: this.assignedTo,
      priority: this.priority,
      status: this.status,
      assigned_at: this.assignedAt,
      accepted_at: this.acceptedAt,
      last_progress_update: progress.at,
      progress_percent: progress.percent,
      progress_notes: progress.notes,
      sla_deadline: this.deadline,
    };
    if (this.status === "stopped") event.stop_reason = this.stopReason;
    world.report(event);
  }

  private percentAt(step: number): number {
    return Math.min(99, Math.floor((100 * (this.plan.at(step)?.starts_s ?? Infinity)) / this.length_s));
  }

  private change(status: TaskEvent["status"]): void {
    this.status = status;
    this.changedAt = this.world.scheduler.now;
    const record: TaskRecord = { status, assigned_to: this.assignedTo, progress_percent: this.progress.percent };
    this.world.store.put(taskKey(this.id), record);
    this.report();
  }
}
