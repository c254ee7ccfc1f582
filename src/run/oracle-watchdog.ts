import type { WatchdogOutput, Watchdog } from "../watchdog/watchdog.js";
import { CURE_RETRY_S, type IncidentLifecycle } from "./incident-lifecycle.js";

/** The best possible watchdog: it is told the truth, and applies the right cure at the tick after the onset. */
export function startOracle(injections: () => IncidentLifecycle[]): Watchdog {
  const answeredAt = new Map<IncidentLifecycle, number>();
  return ({ t }) => {
    const reaction: WatchdogOutput = { alarms: [], remedies: [] };
    for (const injection of injections()) {
      const last = answeredAt.get(injection);
      if (!injection.open || (last !== undefined && !injection.causePresent && injection.cure.length === 0)) continue;
      const agent = injection.target.agent.name;
      const diagnosis = injection.fault.name;
      reaction.alarms.push({ agent, diagnosis, reason: "told the truth" });
      if (last !== undefined && t - last < CURE_RETRY_S) continue;
      answeredAt.set(injection, t);
      const cure = injection.cure.filter(({ action }) => action !== "page_human" || !injection.awaitsPerson);
      reaction.remedies.push(...cure.map((remedy) => ({ ...remedy, agent, reason: diagnosis })));
    }
    return reaction;
  };
}
