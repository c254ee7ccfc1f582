import type { Chance } from "../../engine/chance.js";
import type { DefenceSettings } from "../../protocol/inputs.js";
import type { Belongings } from "../belongings.js";
import type { Bench } from "../bench.js";
import type { Turn } from "../turn.js";
import type { Defence } from "./defence.js";

/** Where a defence stands. */
export interface Post<Name extends keyof DefenceSettings> {
  bench: Bench;
  agent: Belongings;
  settings: DefenceSettings[Name];
  /** A stream of its own, so that turning it on shifts no other draw. */
  chance: Chance;
}

export type Arm<Name extends keyof DefenceSettings> = (post: Post<Name>) => Defence;

/** Says that a defence has changed something. A cause that is gone now was ended by it. */
export function acted(agent: Belongings, message: string): void {
  agent.world.log(agent.name, "warn", message);
  agent.moments.announce({ kind: "intervention", by: "defence" });
}

/** A turn is made anew each time, but its effort may be the plan's own. */
export function grownBy(turn: Turn, tokens: number): Turn {
  const { time_s, outputTokens, growth, providerErrors } = turn.effort;
  turn.effort = { time_s, outputTokens, growth: growth + tokens, providerErrors };
  return turn;
}
