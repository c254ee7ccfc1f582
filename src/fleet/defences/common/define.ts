import type { Chance } from "../../../sim/random.js";
import type { DefenceSettings } from "../../../protocol/inputs.js";
import type { AgentParts } from "../../agent/parts.js";
import type { Bench } from "../../agent/runtime.js";
import type { Turn } from "../../model/turn.js";
import type { Defence } from "../defence.js";

/** What a defence is given when a process starts. */
interface Setup<Name extends keyof DefenceSettings> {
  bench: Bench;
  agent: AgentParts;
  settings: DefenceSettings[Name];
  /** A stream of its own, so that turning it on shifts no other draw. */
  chance: Chance;
}

/** Makes one defence for one process. */
export type Arm<Name extends keyof DefenceSettings> = (setup: Setup<Name>) => Defence;

/** Logs that a defence has changed something, so that it gets the credit if a cause is now gone. */
export function acted(agent: AgentParts, message: string): void {
  agent.world.log(agent.name, "warn", message);
  agent.moments.announce({ kind: "intervention", by: "defence" });
}

/** Adds to the turn's growth. The effort is copied, since the plan may share it. */
export function grownBy(turn: Turn, tokens: number): Turn {
  const { time_s, outputTokens, growth, providerErrors } = turn.effort;
  turn.effort = { time_s, outputTokens, growth: growth + tokens, providerErrors };
  return turn;
}
