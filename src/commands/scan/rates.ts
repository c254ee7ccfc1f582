// How often a watchdog raises alerts and episodes.
import type { AgentAlerts } from "../../run/history/watchdog-runner.js";
import { inferCountDifference, inferRate } from "../../score/statistics/counts.js";
import { type Estimate, toEstimate } from "../../score/statistics/estimate.js";
import type { Tally } from "../../score/statistics/tally.js";

type Counted = "alerts" | "episodes";

/** Both come in bursts, so the confidence interval treats an agent's whole history as one sample. */
export function rateOf(agents: readonly AgentAlerts[], counted: Counted, diagnosis?: string): Estimate {
  return toEstimate(inferRate(talliesOf(agents, counted, diagnosis)));
}

/** `after` minus `before`, which hold the same agents in the same order. */
export function rateDifference(before: AgentAlerts[], after: AgentAlerts[], counted: Counted): Estimate {
  return toEstimate(inferCountDifference(talliesOf(before, counted), talliesOf(after, counted), inferRate));
}

function talliesOf(agents: readonly AgentAlerts[], counted: Counted, diagnosis?: string): Tally[] {
  return agents.map((agent) => ({
    amount: agent[counted].filter((one) => diagnosis === undefined || one.diagnosis === diagnosis).length,
    base: agent.active_h,
  }));
}
