import type { LogEvent, StepEvent } from "../../protocol/telemetry.js";

/** A silence counts as work for no longer than this. The rest is a closed laptop, or a wrong clock. */
export const MAX_SILENCE_S = 3 * 3600;

/** One main session, one subagent, or one agent of a step log. */
export interface HistoryAgent {
  file: string;
  name: string;
  subagent: boolean;
}

/** A moment of one agent's history. An agent's entries never go back in time. */
export interface HistoryEntry {
  agent: HistoryAgent;
  /** Unix seconds. */
  at: number;
  line: number;
  /** How much of the time just before `at` the agent was at work. Before that, back to its last entry, it was idle. */
  worked_s: number;
  /** Its `t` counts from the agent's first entry. */
  t: number;
  step?: StepEvent;
  log?: LogEvent;
  /** On a result: who turned the call down. */
  refusedBy?: "policy" | "person";
}

/** What a reader gives off: entries, and for each agent that had any, word that there are no more. */
export type HistoryItem = HistoryEntry | { ended: HistoryAgent };
