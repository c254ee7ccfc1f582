import { SlidingWindowCounter } from "../windows.js";
import type { TaskOwnership } from "./tasks.js";

/** What only the telemetry of all agents together shows. */
export class CrossAgentView {
  /** When an event of any agent last arrived. */
  lastArrivalAt: number | undefined;
  /** Only the new owner's telemetry shows that a task has changed hands. */
  readonly taskOwnership = new Map<string, TaskOwnership>();
  readonly storeErrors = new SlidingWindowCounter(300);
  /** Agents whose requests to the model keep failing. */
  retryingAgents = 0;
  /** The topics that have changed for every agent. Whoever evaluates rules clears it. */
  changed = 0;
}
