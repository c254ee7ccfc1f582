import { Tally } from "../windows.js";
import type { Custody } from "./tasks.js";

/** What only the telemetry of all agents together shows. */
export class CrossAgentView {
  /** When an event of any agent last arrived. */
  heardAt: number | undefined;
  /** Only the new owner's telemetry shows that a task has changed hands. */
  readonly custody = new Map<string, Custody>();
  readonly storeErrors = new Tally(300);
  /** Agents whose requests to the model keep failing. */
  retrying = 0;
  /** The topics that have changed for every agent. Whoever evaluates rules clears it. */
  changed = 0;
}
