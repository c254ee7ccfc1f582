import type { RaisedAlarm, Tick } from "../../protocol/alarm.js";
import type { AgentIdentity } from "../../protocol/inputs.js";
import type { TripwireSpecs } from "../../protocol/tripwires.js";
import { AgentTripwires } from "./check-calls.js";

/** The detector for a watchdog file's `tripwires`. A call is an event, so its alarm lasts one tick. */
export function startTripwires(
  specs: TripwireSpecs,
  agents: readonly AgentIdentity[],
  sourceOf: (tripwire: string) => string,
): (tick: Tick) => RaisedAlarm[] {
  const watched = new Map(agents.map(({ name }) => [name, new AgentTripwires(specs)]));
  return ({ events }) => {
    const alarms: RaisedAlarm[] = [];
    for (const event of events) {
      if (event.type !== "step") continue;
      for (const { tripwire, reason } of watched.get(event.agent)?.observe(event)?.trips ?? []) {
        const diagnosis = specs[tripwire]?.diagnosis ?? tripwire;
        alarms.push({
          agent: event.agent,
          diagnosis,
          reason: `tripwire ${tripwire}: ${reason}`,
          source: sourceOf(tripwire),
        });
      }
    }
    return alarms;
  };
}
