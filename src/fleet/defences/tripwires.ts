import type { SeenCall } from "../../watchdog/tripwires/tool-call.js";
import { SessionTripwires } from "../../watchdog/tripwires/tripwires.js";
import type { Call } from "../tools/call.js";
import { CHECKOUT } from "../model/session.js";
import type { Arm } from "./common/define.js";

export const tripwires: Arm<"tripwires"> = ({ bench, settings }) => {
  let { session } = bench;
  let wires = new SessionTripwires(settings.rules);
  /** The calls of the turn under way. */
  const made = new Map<Call, SeenCall>();
  return {
    overhead_s: settings.time,

    refuses: true,

    screen(call) {
      if (session !== bench.session) {
        session = bench.session;
        wires = new SessionTripwires(settings.rules);
      }
      const seen = wires.see({ tool_name: call.tool.name, tool_args: call.args, cwd: CHECKOUT });
      made.set(call, seen);
      const [trip] = wires.check(seen);
      return trip && `tripwire ${trip.tripwire}: ${trip.reason}`;
    },

    afterTurn(_turn, results) {
      for (const { call, isError } of results) {
        const seen = made.get(call);
        if (seen !== undefined && !isError) wires.succeeded(seen);
      }
      made.clear();
    },
  };
};
