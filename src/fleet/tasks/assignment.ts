import type { AgentParts } from "../agent/persistent-parts.js";
import { clearCheckpoint, saveCheckpoint } from "./checkpoints.js";
import type { TaskCopy } from "./inbox.js";
import type { TaskStop, Task } from "./task.js";

/** The task that an agent is working on, and how far it has come. */
export class Assignment implements TaskCopy {
  readonly task: Task;
  readonly receipt: string;
  step: number;
  /** The truth, which the agent does not check: the task is finished, or is someone else's by now. */
  readonly duplicate: boolean;
  /** Where a new process would go on from. */
  private savedStep: number;
  private savedAt = 0;
  private revision: number;
  private ended = false;

  constructor(
    private readonly agent: AgentParts,
    copy: TaskCopy,
  ) {
    this.task = copy.task;
    this.receipt = copy.receipt;
    this.step = this.savedStep = Math.max(copy.step, this.wipStep);
    this.revision = this.task.revision;
    this.duplicate = this.task.closed || this.task.assignedTo !== agent.name;
    agent.ledger.switchTask(this.task.attempts);
    agent.workspace.checkOut(this.task.id, this.step);
    if (!this.duplicate) this.task.accept(this.step);
    this.save();
  }

  get finished(): boolean {
    return this.task.plan.at(this.step) === undefined;
  }

  /** The truth: the task asks for something else by now. */
  get outdated(): boolean {
    return this.revision !== this.task.revision;
  }

  /** Whether the task is to pass to another agent before its next step, which begins the last stage. */
  get dueForHandover(): boolean {
    if (this.task.handoversDue === 0 || this.duplicate || this.step === 0) return false;
    // An agent that was handed the task reads what it was told before it hands the task back.
    if (this.task.handovers > 0 && this.task.handoffs.length > 0) return false;
    const next = this.task.plan.at(this.step);
    return next !== undefined && next.inLastStage && next.stageStart === this.step;
  }

  /** Marks the current step as done. */
  advance(): void {
    const { ledger, lifecycle, spec, team, world } = this.agent;
    if (this.duplicate) {
      ledger.record("wasted");
    } else {
      ledger.recordUsefulStep(this.step);
      lifecycle.emit({ kind: "progress" });
      if (this.task.awaitedBy.size > 0) team.notifyProgress(this.task);
    }
    this.step++;
    if (!this.finished && world.scheduler.now - this.savedAt >= spec.tasks.checkpoint_every) {
      this.saveAndReport(this.task.title);
    }
  }

  redoFrom(step: number, reason: string): void {
    const { ledger, workspace } = this.agent;
    this.step = Math.min(this.step, step);
    this.savedStep = Math.min(this.savedStep, this.step);
    if (this.wipStep > this.step) workspace.wipSteps.set(this.task.id, this.step);
    ledger.markLostFrom(this.step, reason);
    workspace.rollBack(this.step);
    this.saveAndReport(`Redoing work: ${reason}`);
  }

  /** Writes a checkpoint. `onSaved` is called if the store answers while the agent still has the task. */
  save(onSaved?: () => void): void {
    const { step } = this;
    this.savedAt = this.agent.world.scheduler.now;
    saveCheckpoint(this.agent, this, (reached, saved) => {
      if (!reached || this.ended) return;
      if (saved) this.savedStep = Math.min(step, this.step);
      onSaved?.();
    });
  }

  /** Commits the work so far, with a note of where it stands. */
  commitWip(): void {
    this.agent.workspace.wipSteps.set(this.task.id, this.step);
  }

  /** Reads again what the task asks for. */
  refresh(): void {
    this.revision = this.task.revision;
  }

  renew(): void {
    this.agent.world.broker.inboxes.renew(this.receipt);
  }

  /** Called when the process ends during the task. Work since the last save is lost. */
  abandon(): void {
    const { ledger, workspace } = this.agent;
    this.ended = true;
    const kept = Math.max(this.savedStep, this.wipStep);
    ledger.markLostFrom(kept, "the process ended");
    workspace.rollBack(kept);
  }

  /** Records the task as done, whether it is or not. */
  complete(): void {
    const { task } = this;
    const { world, name, ledger, workspace } = this.agent;
    if (this.duplicate) return this.release();
    const wrongFrom = Math.min(workspace.flawedFrom ?? Infinity, workspace.deletedAt ?? Infinity);
    if (!this.finished) this.loseAll("the task was closed undone");
    else if (wrongFrom < Infinity) ledger.markLostFrom(wrongFrom, "the task was closed with wrong work");
    if (!this.finished || wrongFrom < Infinity) {
      task.defect = this.finished ? "wrong" : "undone";
      world.record({ type: "false_completion", agent: name, t: world.t, task_id: task.id });
    }
    task.complete();
    this.release();
  }

  /** Stops the task. With `retry`, it goes back to the inbox with its work so far. */
  stop(stop: TaskStop, retry: boolean): void {
    const { world, name } = this.agent;
    world.log(name, "warn", `Stopped ${this.task.id}: ${stop.message}`);
    if (this.duplicate) return this.release();
    // The plan of an impossible task ends where it is right to give up, so nothing is lost then.
    const undone = !this.finished;
    if (retry) this.dropUnchecked("the task was stopped");
    else if (undone) this.loseAll("the task was given up");
    this.task.stop(stop, undone);
    if (retry) this.task.assign(name, this.step);
    this.release();
  }

  handOver(successor: string): void {
    const { task } = this;
    const from = this.agent.name;
    task.handoversDue = this.dueForHandover ? task.handoversDue - 1 : 0;
    this.dropUnchecked("the task was handed over");
    task.handovers++;
    task.handedOnBy.add(from);
    task.awaitedBy.add(from);
    if (!task.handoffs.some((handoff) => handoff.from === from)) task.handoffs.push({ from, wrongFacts: [] });
    task.assign(successor, this.step);
    this.release();
  }

  /** Acks the task's message, and clears what the agent kept for the task. */
  release(): void {
    const { world, ledger, workspace } = this.agent;
    this.ended = true;
    world.broker.inboxes.ack(this.receipt);
    clearCheckpoint(this.agent);
    ledger.switchTask(undefined);
    workspace.rollBack(0);
    workspace.wipSteps.delete(this.task.id);
    if (this.task.closed) this.task.freePlan();
  }

  private get wipStep(): number {
    return this.agent.workspace.wipSteps.get(this.task.id) ?? 0;
  }

  private loseAll(reason: string): void {
    for (const markLost of this.task.attempts) markLost(reason);
    this.agent.ledger.markLostFrom(0, reason);
  }

  /** Wrong or outdated edits are lost when a task leaves the agent, so whoever goes on starts before them. */
  private dropUnchecked(reason: string): void {
    const { flawedFrom = this.step, outdatedFrom = this.step } = this.agent.workspace;
    const firstBadStep = Math.min(flawedFrom, outdatedFrom);
    if (firstBadStep < this.step) this.redoFrom(firstBadStep, reason);
  }

  private saveAndReport(notes: string): void {
    const { world, name, errors, lookAlikeRandom } = this.agent;
    if (this.duplicate) return this.save();
    const conflicts = lookAlikeRandom.happens(world.spec.look_alikes.write_conflicts.chance);
    this.save(() => {
      // After a harmless change to the record, such as a comment, the second try goes through.
      if (conflicts || this.outdated) world.log(name, "error", errors.text("write_conflict", `task.${this.task.id}`));
      if (!this.outdated) this.task.reportProgress(this.step, notes);
    });
  }
}
