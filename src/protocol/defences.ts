import type { FleetSpec, Seconds, Share } from "./inputs.js";
import type { TripwireSpecs } from "./tripwires/spec.js";

type Switch<Settings = unknown> = { enabled: boolean } & Settings;

/** What a fleet does to protect itself, with no watchdog's help. */
export interface DefenceSettings {
  renew_on_timer: Switch;
  skip_finished_tasks: Switch<{ time: Seconds }>;
  mcp_supervisor: Switch<{ call_timeout: Seconds; restarts: number; window: Seconds }>;
  checkpoints: Switch;
  wip_commits: Switch<{ every: Seconds; time: Seconds }>;
  memory_snapshots: Switch<{ every: Seconds; time: Seconds }>;
  admission_gate: Switch<{ above: Share }>;
  task_caps: Switch<{ steps: number; usd: number }>;
  fleet_caps: Switch<{ steps: number; usd: number; window: Seconds }>;
  identical_call_breaker: Switch<{ repeats: number; within: number }>;
  retries: Switch<{ attempts: number; first_wait: Seconds }>;
  schema_validation: Switch<{ time: Seconds }>;
  truncate_tool_output: Switch<{ tokens: number; reads_on: Share }>;
  pinned_goals: Switch<{ tokens: number }>;
  completion_checks: Switch<{ time: Seconds }>;
  checked_handoffs: Switch<{ time: Seconds; catches: Share }>;
  distrust_tool_text: Switch<{ catches: Share; withholds: Share; tokens: number }>;
  tripwires: Switch<{ time: Seconds; rules: TripwireSpecs }>;
}

/** The one defence whose switch is not under `defences`: it is `rollout.strategy`. */
const RECREATE = "recreate";

export function defencesOn({ defences, rollout }: FleetSpec): string[] {
  const switchedOn = Object.entries(defences).filter(([, { enabled }]) => enabled);
  return [...switchedOn.map(([name]) => name), ...(rollout.strategy === "Recreate" ? [RECREATE] : [])];
}

export function withoutDefence(fleet: FleetSpec, name: string): FleetSpec {
  if (name === RECREATE) return { ...fleet, rollout: { ...fleet.rollout, strategy: "RollingUpdate" } };
  const settings = fleet.defences[name as keyof DefenceSettings];
  return { ...fleet, defences: { ...fleet.defences, [name]: { ...settings, enabled: false } } };
}
