import type { Delivery } from "../../sim/ports.js";
import type { Sender } from "../../protocol/record.js";
import type { Call } from "../tools/call.js";

/** A point in an agent's life that others can watch for. */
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
  /** The store did not answer it. */
  | { kind: "store_error" }
  /** Someone or a defence has changed the agent or its infrastructure. A remedy is announced at its `beginning` too. */
  | { kind: "intervention"; by: Sender | "defence"; beginning?: true }
  /** Anything else may have changed: its Deployment, its consumer, or whatever a remedy touched. */
  | { kind: "change" };

export class Lifecycle {
  /** Replaced and never changed, since a watcher may add or end a watch while a moment is announced. */
  private listeners: ((event: LifecycleEvent) => void)[] = [];

  /** Returns a function that ends the watch. */
  subscribe(listener: (event: LifecycleEvent) => void): () => void {
    this.listeners = [...this.listeners, listener];
    return () => (this.listeners = this.listeners.filter((other) => other !== listener));
  }

  emit(event: LifecycleEvent): void {
    for (const listener of this.listeners) listener(event);
  }
}
