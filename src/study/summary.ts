import { createHash } from "node:crypto";
import type { IncidentResult, RunResult } from "../protocol/result.js";

export type IncidentSummary = Pick<
  IncidentResult,
  "fault" | "outcome" | "detect_s" | "diagnosed" | "diagnoses" | "recover_s" | "recovered_by"
>;

/** All that a study keeps of one run. */
export interface RunSummary extends Pick<
  RunResult,
  | "seed"
  | "verdict"
  | "simulated_s"
  | "horizon_s"
  | "false_alarms"
  | "healthy_agent_s"
  | "manual_takeovers"
  | "useful_work"
  | "wasted_tokens"
  | "cost_usd"
> {
  incidents: IncidentSummary[];
  /** Equal for two runs whose whole results are equal but for the names of their inputs. */
  fingerprint: string;
}

export function summarize(result: RunResult): RunSummary {
  const nameless = JSON.stringify({ ...result, watchdog: undefined, fleet: undefined });
  return {
    seed: result.seed,
    verdict: result.verdict,
    simulated_s: result.simulated_s,
    horizon_s: result.horizon_s,
    false_alarms: result.false_alarms,
    healthy_agent_s: result.healthy_agent_s,
    manual_takeovers: result.manual_takeovers,
    useful_work: result.useful_work,
    wasted_tokens: result.wasted_tokens,
    cost_usd: result.cost_usd,
    incidents: result.incidents.map(({ fault, outcome, detect_s, diagnosed, diagnoses, recover_s, recovered_by }) => ({
      fault,
      outcome,
      detect_s,
      diagnosed,
      diagnoses,
      recover_s,
      recovered_by,
    })),
    fingerprint: createHash("sha256").update(nameless).digest("hex").slice(0, 12),
  };
}
