import { isDeepStrictEqual } from "node:util";
import type { Assignment } from "../tasks/assignment.js";
import type { CallResult } from "../model/model.js";
import type { Stop } from "../tasks/task.js";
import type { Arm } from "./common/define.js";

const identical = (one: CallResult, other: CallResult): boolean =>
  one.summary === other.summary &&
  one.call.tool === other.call.tool &&
  one.call.file === other.call.file &&
  (one.call.args === other.call.args || isDeepStrictEqual(one.call.args, other.call.args));

export const identicalCallBreaker: Arm<"identical_call_breaker"> = ({ settings }) => {
  let attempt: { assignment: Assignment; latest: CallResult[]; stop?: Stop } | undefined;
  return {
    afterTurn(_turn, results, assignment) {
      if (attempt?.assignment !== assignment) attempt = { assignment, latest: [] };
      const { latest } = attempt;
      for (const result of results) {
        if (latest.push(result) > settings.within) latest.shift();
        const times = latest.reduce((sum, earlier) => sum + Number(identical(earlier, result)), 0);
        if (times < settings.repeats) continue;
        const sentence = `${result.call.tool.name} was called ${times} times with the same arguments and the same result.`;
        attempt.stop = { reason: "circuit_breaker:identical_calls", sentence };
      }
    },
    stops: (assignment) => (attempt?.assignment === assignment ? attempt.stop : undefined),
  };
};
