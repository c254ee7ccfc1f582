import { SlidingWindowCounter } from "../sliding-windows.js";
import type { TaskOwnership } from "./tasks.js";

/** State that is derived from the telemetry of all agents together. */
export class CrossAgentView {
  /** When an event of any agent last arrived. */
  lastArrivalAt: number | undefined;
  /** By task. Only the new owner's telemetry shows that a task has changed hands. */
  readonly taskOwnership = new Map<string, TaskOwnership>();
  readonly storeErrors = new SlidingWindowCounter(300);
  /** Agents whose requests to the model keep failing. */
  retryingAgents = 0;
  /** The `Dependency` flags that have changed for every agent. The rule evaluator clears them at each tick. */
  changed = 0;
}
