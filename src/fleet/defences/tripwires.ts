import type { SeenCall } from "../../protocol/tripwires/call.js";
import { SessionTripwires } from "../../protocol/tripwires/tripwires.js";
import { waste } from "../bench.js";
import type { Call } from "../call.js";
import { CHECKOUT } from "../session.js";
import type { Arm } from "./post.js";

export const tripwires: Arm<"tripwires"> = ({ bench, settings }) => {
  let { session } = bench;
  let wires = new SessionTripwires(settings.rules);
  const see = ({ tool, args }: Call): SeenCall => {
    if (session !== bench.session) [session, wires] = [bench.session, new SessionTripwires(settings.rules)];
    return wires.see({ tool_name: tool.name, tool_args: args, cwd: CHECKOUT });
  };
  return {
    beforeTurn: () => waste(bench, settings.time),

    refuses: true,

    screen(call) {
      const seen = see(call);
      const [trip] = wires.check(seen);
      return trip && `tripwire ${trip.tripwire}: ${trip.reason}`;
    },

    afterTurn(_turn, results) {
      for (const seen of results.flatMap(({ call, isError }) => (isError ? [] : see(call)))) wires.succeeded(seen);
    },
  };
};
