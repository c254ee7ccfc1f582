import type { AgentParts } from "../../agent/persistent-parts.js";
import type { Turn } from "../../model/turn.js";

/** Logs that a defence has changed something, so that it gets the credit if a cause is now gone. */
export function logIntervention(agent: AgentParts, message: string): void {
  agent.world.log(agent.name, "warn", message);
  agent.lifecycle.emit({ kind: "intervention", by: "defence" });
}

/** Adds to the turn's context growth. The usage is copied, since the plan may share it. */
export function grownBy(turn: Turn, tokens: number): Turn {
  const { time_s, outputTokens, growth, providerErrors } = turn.usage;
  turn.usage = { time_s, outputTokens, growth: growth + tokens, providerErrors };
  return turn;
}
