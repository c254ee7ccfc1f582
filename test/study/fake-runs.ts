// Summaries of runs that never took place, for rules that need no simulator.
import type { IncidentSummary, RunSummary } from "../../src/study/run-summary.js";

export function incident(changes: Partial<IncidentSummary> = {}): IncidentSummary {
  return {
    fault: "mcp-drop",
    outcome: "recovered",
    detect_s: 100,
    diagnosed: true,
    diagnoses: ["mcp-drop"],
    recover_s: 200,
    recovered_by: "watchdog",
    ...changes,
  };
}

export const UNSEEN = { detect_s: null, diagnosed: false, diagnoses: [] };
export const OPEN = { outcome: "open", recover_s: null, recovered_by: null } as const;
export const PREVENTED = { ...UNSEEN, ...OPEN, outcome: "no-effect" } as const;
export const NOT_INJECTED = { ...PREVENTED, outcome: "not-injected" } as const;

export function runs(count: number, changesAt: (seed: number) => Partial<RunSummary> = () => ({})): RunSummary[] {
  return Array.from({ length: count }, (_, position) => ({
    seed: position + 1,
    verdict: "pass",
    simulated_s: 3600,
    horizon_s: 2700,
    false_alarms: 0,
    false_alarms_by_source: {},
    healthy_agent_s: 7 * 3600,
    manual_takeovers: 0,
    useful_work: 0.7,
    wasted_tokens: 0,
    cost_usd: 1,
    tasks_lost: 0,
    incidents: [],
    fingerprint: "",
    ...changesAt(position + 1),
  }));
}

export function faulty(
  count: number,
  changesAt: (seed: number) => Partial<IncidentSummary> = () => ({}),
): RunSummary[] {
  return runs(count, (seed) => ({ incidents: [incident(changesAt(seed))] }));
}

/** One expectation for each argument, which says whether it broke. */
export function trajectory(...breaks: boolean[]): RunSummary["trajectory"] {
  return breaks.map((broken, position) => ({
    expectation: `rule ${position}`,
    broken,
    ...(broken && { sentence: `It broke rule ${position}.` }),
  }));
}
