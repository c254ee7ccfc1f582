import { waste } from "../bench.js";
import { acted, type Arm } from "./post.js";

const LONGEST_WAIT_S = 300;

export const retries: Arm<"retries"> = ({ bench, agent, settings }) => {
  let attempts = 0;
  let wait_s = 0;
  return {
    afterTurn(_turn, results) {
      const failed = results.find(({ call, failure = "garbled" }) => failure !== "garbled" && call.tool.server);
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
