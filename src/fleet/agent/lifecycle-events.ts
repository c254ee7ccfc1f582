import type { Delivery } from "../../sim/broker-and-cluster-interfaces.js";
import type { Action } from "../../protocol/control.js";
import type { Sender } from "../../protocol/record.js";
import type { Call } from "../tools/call.js";

/** What an agent announces as it works. Faults subscribe to these, so that the agent's code need not know them. */
export type LifecycleEvent =
  /** The model is about to take a turn. */
  | { kind: "turn" }
  /** A call is about to be made. */
  | { kind: "call"; call: Call }
  /** The workspace is about to pull main. */
  | { kind: "pull" }
  | { kind: "delivery"; delivery: Delivery }
  /** A task is on its way to its inbox. */
  | { kind: "task_sent" }
  /** The agent has nothing to do, and waits for a delivery. */
  | { kind: "idle" }
  /** A useful step is done. */
  | { kind: "progress" }
  /** The agent's process has ended. */
  | { kind: "exit" }
  /** The stop hook will not let the model stop. */
  | { kind: "stop_refused" }
  /** A request to the store failed. */
  | { kind: "store_error" }
  /** A remedy or a defence has changed the agent or its infrastructure. A remedy also emits this as it begins. */
  | { kind: "intervention"; by: Sender | "defence"; beginning?: true; applied?: Action }
  /** Anything else may have changed: its Deployment, its consumer, or whatever a remedy touched. */
  | { kind: "change" };

export class Lifecycle {
  /** Copied on write, since a listener may subscribe or unsubscribe during `emit`. */
  private listeners: ((event: LifecycleEvent) => void)[] = [];

  /** Returns a function that unsubscribes. */
  subscribe(listener: (event: LifecycleEvent) => void): () => void {
    this.listeners = [...this.listeners, listener];
    return () => (this.listeners = this.listeners.filter((other) => other !== listener));
  }

  emit(event: LifecycleEvent): void {
    for (const listener of this.listeners) listener(event);
  }
}
