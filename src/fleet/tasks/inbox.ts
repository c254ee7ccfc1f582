import type { Delivery } from "../../sim/broker-and-cluster-interfaces.js";
import type { Priority } from "../../protocol/telemetry.js";
import type { AgentParts } from "../agent/persistent-parts.js";
import type { Task, TaskMessage } from "./task.js";

const URGENCY: Record<Priority, number> = { high: 2, normal: 1, low: 0 };

/** One delivery of a task's message. */
export interface TaskCopy {
  task: Task;
  step: number;
  receipt: string;
}

/** A process's client of its JetStream inbox, with the messages that it has prefetched. */
export class Inbox {
  buffer: TaskCopy[] = [];
  /** False once the subscription has died: the process pulls no more messages, and does not notice. */
  subscribed = true;
  private stopPulling: (() => void) | undefined;
  private onCopy: ((copy: TaskCopy) => void) | undefined;
  private open = false;

  constructor(private readonly agent: AgentParts) {}

  start(): void {
    this.open = true;
    this.fill();
  }

  stop(): void {
    this.open = false;
    this.onCopy = undefined;
    this.stopPulling?.();
    this.stopPulling = undefined;
  }

  /** Calls back with the most urgent copy as soon as there is one. The copy stays in the buffer until `drop`. */
  offer(taker: (copy: TaskCopy) => void): void {
    this.onCopy = taker;
    if (this.buffer.length === 0) this.agent.lifecycle.emit({ kind: "idle" });
    this.serve();
  }

  subscribe(subscribed: boolean): void {
    this.subscribed = subscribed;
    this.stopPulling?.();
    this.stopPulling = undefined;
    this.fill();
  }

  stopWaiting(): void {
    this.onCopy = undefined;
  }

  renew(): void {
    for (const { receipt } of this.buffer) this.agent.world.broker.inboxes.renew(receipt);
  }

  drop(copy: TaskCopy): void {
    this.buffer = this.buffer.filter((other) => other !== copy);
    this.fill();
  }

  private serve(): void {
    const { onCopy: taker, buffer } = this;
    if (taker === undefined || buffer.length === 0) return this.fill();
    const copy = buffer.reduce((best, next) =>
      URGENCY[next.task.priority] > URGENCY[best.task.priority] ? next : best,
    );
    this.onCopy = undefined;
    this.fill();
    taker(copy);
  }

  /** Asks the broker for one more message, if there is room and no request is out. */
  private fill(): void {
    const { world, name } = this.agent;
    const hasRoom = this.buffer.length < world.spec.inbox.prefetch;
    if (!this.open || !this.subscribed || !hasRoom || this.stopPulling !== undefined) return;
    this.stopPulling = world.broker.inboxes.pull(name, (delivery) => {
      this.stopPulling = undefined;
      this.receive(delivery);
      this.serve();
    });
  }

  private receive(delivery: Delivery): void {
    const { world, name, team, lifecycle } = this.agent;
    const { task_id, step } = (delivery.body ?? {}) as Partial<TaskMessage>;
    const task = team.tasks.get(task_id ?? "");
    if (task === undefined || step === undefined || !Number.isInteger(step) || task.plan.at(step) === undefined) {
      world.log(name, "warn", `Dropped message ${delivery.sequence}: it is not one of the fleet's tasks`);
      world.broker.inboxes.ack(delivery.receipt);
      return;
    }
    if (task.assignedTo === name) task.message.sequence ??= delivery.sequence;
    this.buffer.push({ task, step, receipt: delivery.receipt });
    lifecycle.emit({ kind: "delivery", delivery });
  }
}
