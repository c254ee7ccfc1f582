import type { Belongings } from "./belongings.js";
import { clearCheckpoint, saveCheckpoint } from "./checkpoints.js";
import type { Copy } from "./inbox.js";
import type { Task } from "./task.js";

/** The task in an agent's hands, and how far it has come. */
export class Assignment implements Copy {
  readonly task: Task;
  readonly receipt: string;
  step: number;
  /** The truth, which the agent does not check: the task is finished, or is someone else's by now. */
  readonly duplicate: boolean;
  /** Where a new process would go on from. */
  private savedStep: number;
  private savedAt = 0;

  constructor(
    private readonly agent: Belongings,
    copy: Copy,
  ) {
    this.task = copy.task;
    this.receipt = copy.receipt;
    this.step = this.savedStep = copy.step;
    this.duplicate = this.task.status === "completed" || this.task.assignedTo !== agent.name;
    agent.workspace.checkOut(this.task.id, this.step);
    if (!this.duplicate) this.task.accept(this.step);
    this.save();
  }

  get finished(): boolean {
    return this.task.plan.at(this.step) === undefined;
  }

  /** Whether the next step begins the stage that another agent is to do. */
  get dueForHandover(): boolean {
    if (!this.task.needsSecondAgent || this.duplicate || this.step === 0) return false;
    const next = this.task.plan.at(this.step);
    return next !== undefined && next.inLastStage && next.stageStart === this.step;
  }

  advance(): void {
    const { ledger, moments, world } = this.agent;
    if (this.duplicate) {
      ledger.book("wasted");
    } else {
      ledger.keep(this.step);
      moments.announce({ kind: "progress" });
      this.task.onProgress?.();
      this.task.onProgress = undefined;
    }
    this.step++;
    if (!this.finished && world.scheduler.now - this.savedAt >= world.spec.tasks.checkpoint_every) {
      this.saveAndReport(this.task.title);
    }
  }

  redoFrom(step: number, reason: string): void {
    this.step = Math.min(this.step, step);
    this.savedStep = Math.min(this.savedStep, this.step);
    this.agent.ledger.lose(this.step, reason);
    this.agent.workspace.rollBack(this.step);
    this.saveAndReport(`Redoing work: ${reason}`);
  }

  save(): void {
    this.savedAt = this.agent.world.scheduler.now;
    if (saveCheckpoint(this.agent, this)) this.savedStep = this.step;
  }

  renew(): void {
    this.agent.world.broker.inboxes.renew(this.receipt);
  }

  /** The process ended with the task in hand. */
  abandon(): void {
    this.agent.ledger.lose(this.savedStep, "the process ended");
    this.agent.workspace.rollBack(this.savedStep);
  }

  complete(): void {
    if (!this.duplicate) this.task.complete();
    this.release();
  }

  handOver(agent: string): void {
    this.task.needsSecondAgent = false;
    // Edits that no check or pull has passed do not travel.
    const { flawedFrom = this.step, outdatedFrom = this.step } = this.agent.workspace;
    const sound = Math.min(flawedFrom, outdatedFrom);
    if (sound < this.step) this.redoFrom(sound, "the task was handed over");
    this.task.assign(agent, this.step);
    this.release();
  }

  /** Lets go of the task and of its message. */
  release(): void {
    const { world, ledger, workspace } = this.agent;
    world.broker.inboxes.ack(this.receipt);
    clearCheckpoint(this.agent);
    ledger.secure();
    workspace.rollBack(0);
    if (this.task.status === "completed") this.task.shelve();
  }

  private saveAndReport(notes: string): void {
    this.save();
    if (!this.duplicate) this.task.reach(this.step, notes);
  }
}
