import { waste } from "../agent/runtime.js";
import type { CallResult } from "../model/model.js";
import { acted, type Arm } from "./common/define.js";

const LONGEST_WAIT_S = 300;

/** A garbled reply is not marked as an error, so it is not noticed here. */
function isMcpFailure({ call, failure }: CallResult): boolean {
  return call.tool.server !== undefined && (failure === "passing" || failure === "permanent");
}

export const retries: Arm<"retries"> = ({ bench, agent, settings }) => {
  let attempts = 0;
  let wait_s = 0;
  return {
    afterTurn(_turn, results) {
      const failed = results.find(isMcpFailure);
      if (failed === undefined) {
        attempts = 0;
      } else if (failed.failure === "passing" && attempts < settings.attempts) {
        wait_s = Math.min(LONGEST_WAIT_S, settings.first_wait * 2 ** attempts++);
      } else {
        agent.permissions.disabled.add(failed.call.tool.name);
        acted(agent, `Gave up on ${failed.call.tool.name}: ${failed.summary}`);
      }
    },
    beforeTurn() {
      const due_s = wait_s;
      wait_s = 0;
      return due_s > 0 ? waste(bench, due_s) : undefined;
    },
  };
};
