// A team's own fault as checked values. It is plain data, so that a record's header can hold all of it.
import type { Action } from "./control.js";
import type { CallPattern } from "./tripwires.js";

export const FAILURE_SCOPES = ["session", "connection", "process", "workspace", "infrastructure"] as const;
export const PACES = ["sudden", "creeping", "intermittent"] as const;

/** It has exactly one of `calls` and `turns`, and one of `error`, `hang`, `delay` and `result`. */
export interface FaultDefinition {
  name: string;
  description: string;
  scope: (typeof FAILURE_SCOPES)[number];
  calls?: CallPattern;
  turns?: true;
  error?: string[];
  hang?: true;
  /** In seconds. */
  delay?: { min: number; max: number };
  result?: string[];
  share: number;
  pace: (typeof PACES)[number];
  cured_by: Action[];
}
