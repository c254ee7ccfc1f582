import type { WatchdogOutput, Watchdog } from "../watchdog/watchdog.js";
import { CURE_RETRY_S, type Planting } from "./injection.js";

/** The floor: it is told the truth, and applies the right cure at the tick after the onset. */
export function startOracle(plantings: () => Planting[]): Watchdog {
  const answeredAt = new Map<Planting, number>();
  return ({ t }) => {
    const reaction: WatchdogOutput = { alarms: [], remedies: [] };
    for (const planting of plantings()) {
      const last = answeredAt.get(planting);
      if (!planting.open || (last !== undefined && !planting.causePresent && planting.cure.length === 0)) continue;
      const agent = planting.site.agent.name;
      const diagnosis = planting.fault.name;
      reaction.alarms.push({ agent, diagnosis, reason: "told the truth" });
      if (last !== undefined && t - last < CURE_RETRY_S) continue;
      answeredAt.set(planting, t);
      reaction.remedies.push(...planting.cure.map((remedy) => ({ ...remedy, agent, reason: diagnosis })));
    }
    return reaction;
  };
}
