import { time } from "../../protocol/shared-schemas.js";
import { wasteTime } from "../agent/runtime.js";
import type { CallResult } from "../model/model.js";
import { logIntervention } from "./common/effects.js";
import { count } from "./common/settings.js";
import { defineDefence } from "./definition.js";

const MAX_WAIT_S = 300;

/** A garbled reply is not marked as an error, so it is not noticed here. */
function isMcpFailure({ call, failure }: CallResult): boolean {
  return call.tool.server !== undefined && (failure === "transient" || failure === "permanent");
}

export const retries = defineDefence({
  name: "retries",
  summary:
    "After a passing error of a service it waits, from `first_wait` and twice as long each time. After a permanent one, or so many `attempts`, it gives the tool up.",
  cost: "waits overshoot, and the way round a tool is slower.",
  settings: { attempts: count.default(5), first_wait: time().prefault("10s") },

  start({ runtime, agent, settings }) {
    let attempts = 0;
    let wait_s = 0;
    return {
      afterTurn(_turn, results) {
        const failed = results.find(isMcpFailure);
        if (failed === undefined) {
          attempts = 0;
        } else if (failed.failure === "transient" && attempts < settings.attempts) {
          wait_s = Math.min(MAX_WAIT_S, settings.first_wait * 2 ** attempts++);
        } else {
          agent.permissions.disabled.add(failed.call.tool.name);
          logIntervention(agent, `Gave up on ${failed.call.tool.name}: ${failed.summary}`);
        }
      },
      beforeTurn() {
        const due_s = wait_s;
        wait_s = 0;
        return due_s > 0 ? wasteTime(runtime, due_s) : undefined;
      },
    };
  },
});
