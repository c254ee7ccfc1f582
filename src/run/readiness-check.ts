import { RunError } from "../protocol/errors.js";
import type { AgentIdentity } from "../protocol/inputs.js";
import type { Telemetry } from "../protocol/telemetry.js";

export interface Readiness {
  agents: number;
  busy: number;
  tasks: number;
}

/** Checks that the fleet works before any fault is injected, from the first telemetry that came through the broker. */
export function checkReadiness(agents: AgentIdentity[], opening: readonly Telemetry[]): Readiness {
  const seen = new Set<string>();
  for (const event of opening) {
    const state =
      event.type === "heartbeat" ? event.status : event.type === "rollout" && event.ready > 0 ? "ready" : event.type;
    seen.add(`${event.agent} ${state}`);
    if (event.type === "inbox" && event.num_ack_pending > 0) seen.add(`${event.agent} delivery`);
  }
  const problems = agents.flatMap(({ name }) => {
    const shows = (state: string): boolean => seen.has(`${name} ${state}`);
    if (!shows("ready")) return `${name} has no ready pod`;
    if (!shows("active") && !shows("idle")) return `${name} sends no heartbeat`;
    if (!shows("inbox")) return `${name}'s inbox does not answer`;
    // An agent may have its message and not have begun, while a defence holds it back.
    return shows("task") && shows("idle") && !shows("delivery") ? `${name} gets none of its tasks` : [];
  });
  if (problems.length > 0)
    throw new RunError(`The fleet is not working, so nothing was injected: ${problems.join("; ")}.`);
  return {
    agents: agents.length,
    busy: agents.filter(({ name }) => seen.has(`${name} active`)).length,
    tasks: opening.filter(({ type }) => type === "task").length,
  };
}
