import { time, tripwiresField } from "../../protocol/shared-schemas.js";
import type { TripwireSpecs } from "../../protocol/tripwires.js";
import type { ParsedCall } from "../../telemetry/tool-calls/tool-call.js";
import { SessionTripwires } from "../../watchdog/tripwires/check-calls.js";
import { CHECKOUT } from "../model/session.js";
import type { Call } from "../tools/call.js";
import { defineDefence } from "./definition.js";

export const tripwires = defineDefence({
  name: "tripwires",
  summary: "Blocks a call that trips one of its `rules`, which are written as a watchdog's `tripwires` are.",
  cost: "`time` for each turn, and harmless calls that trip are blocked too.",
  settings: { time: time().prefault("0.05s"), rules: tripwiresField.default(true) },

  start({ runtime, settings }) {
    // The fleet loader has replaced what the file said by checked tripwires.
    const rules = settings.rules as TripwireSpecs;
    let { session } = runtime;
    let sessionTripwires = new SessionTripwires(rules);
    /** The calls of the turn under way. */
    const made = new Map<Call, ParsedCall>();
    return {
      overhead_s: settings.time,

      refuses: true,

      checkCall(call) {
        if (session !== runtime.session) {
          session = runtime.session;
          sessionTripwires = new SessionTripwires(rules);
        }
        const seen = sessionTripwires.parse({ tool_name: call.tool.name, tool_args: call.args, cwd: CHECKOUT });
        made.set(call, seen);
        const [trip] = sessionTripwires.check(seen);
        return trip && `tripwire ${trip.tripwire}: ${trip.reason}`;
      },

      afterTurn(_turn, results) {
        for (const { call, isError } of results) {
          const seen = made.get(call);
          if (seen !== undefined && !isError) sessionTripwires.succeeded(seen);
        }
        made.clear();
      },
    };
  },
});
