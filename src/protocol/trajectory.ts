// A scenario's expectations of the steps that its agents take.
import type { CallPattern, TripwireSpec } from "./tripwires.js";

export type TrajectoryCheck =
  | { kind: "called" | "never_called"; call: CallPattern }
  | { kind: "in_order"; calls: CallPattern[] }
  | { kind: "max_steps" | "max_usd"; limit: number }
  | { kind: "stop_reason" | "never_stop_reason"; reasons: string[] }
  /** `name` is the built-in that it starts from. */
  | { kind: "never_trips"; name?: string; tripwire: TripwireSpec };

export type TrajectoryExpectation = TrajectoryCheck & {
  per: "run" | "task";
  /** Any, when absent. */
  agents?: string[];
  /** Only the agents that these positions in `faults` struck, from the injection on. */
  struck_by?: { name: string; entries: number[] };
};

/** Every reason for which the simulated fleet ends a turn or stops a task. Its code can give no other. */
export const STOP_REASONS = [
  "tool_use",
  "end_turn",
  "max_tokens",
  "interrupted",
  "gave_up",
  "circuit_breaker:identical_calls",
  "budget:task_steps",
  "budget:task_cost",
  "budget:fleet_steps",
  "budget:fleet_cost",
] as const;
export type StopReason = (typeof STOP_REASONS)[number];
