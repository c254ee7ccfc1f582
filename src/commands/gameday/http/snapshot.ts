import { SIMULATOR_VERSION } from "../../../package.js";
import type { Declaration, ActivityEntry } from "../activity.js";
import type { Phase, Situation } from "../exercise.js";
import type { AgentHistory, AgentState, MonitoredAgent } from "../../../telemetry/fleet-monitor.js";

export const SNAPSHOT_VERSION = 1;
const MOST_ACTIVITY = 50;

/** What `inspect --json` prints. For one agent it has that agent alone, and its history. */
export interface Snapshot {
  kind: "inspect";
  version: typeof SNAPSHOT_VERSION;
  simulator: string;
  phase: Phase;
  t: number;
  duration_s: number;
  briefing: string | null;
  hints: string[];
  agents: AgentState[];
  history?: AgentHistory;
  diagnoses: Declaration[];
  activity: ActivityEntry[];
}

export function snapshotOf(
  { phase, t, duration_s, briefing, monitor, activity }: Situation,
  only?: MonitoredAgent,
): Snapshot {
  const wanted = ({ agent }: { agent?: string }): boolean => !only || agent === undefined || agent === only.now.name;
  return {
    kind: "inspect",
    version: SNAPSHOT_VERSION,
    simulator: SIMULATOR_VERSION,
    phase,
    t,
    duration_s,
    briefing: briefing ?? null,
    hints: activity.hints.map(({ text }) => text),
    agents: only ? [only.now] : monitor.fleet,
    history: only?.history,
    diagnoses: activity.declarations.filter(wanted),
    activity: activity.entries.filter(wanted).slice(-MOST_ACTIVITY),
  };
}
