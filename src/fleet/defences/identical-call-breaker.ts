import { isDeepStrictEqual } from "node:util";
import type { CallResult } from "../model/model.js";
import type { Assignment } from "../tasks/assignment.js";
import type { TaskStop } from "../tasks/task.js";
import { count } from "./common/settings.js";
import { defineDefence } from "./definition.js";

const identical = (one: CallResult, other: CallResult): boolean =>
  one.summary === other.summary &&
  one.call.tool === other.call.tool &&
  one.call.file === other.call.file &&
  (one.call.args === other.call.args || isDeepStrictEqual(one.call.args, other.call.args));

export const identicalCallBreaker = defineDefence({
  name: "identical_call_breaker",
  summary: "Stops a task whose last `within` calls hold one call, with one result, `repeats` times.",
  cost: "it takes long polling for a loop.",
  settings: { repeats: count.min(2).default(8), within: count.max(1000).default(40) },

  problem({ repeats = 0, within = Infinity }) {
    if (repeats <= within) return undefined;
    const message = `repeats (${repeats}) is above within (${within}), so the breaker could never trip; lower repeats or raise within`;
    return { settings: ["repeats", "within"], message };
  },

  start({ settings }) {
    let attempt: { assignment: Assignment; latest: CallResult[]; stop?: TaskStop } | undefined;
    return {
      afterTurn(_turn, results, assignment) {
        if (attempt?.assignment !== assignment) attempt = { assignment, latest: [] };
        const { latest } = attempt;
        for (const result of results) {
          if (latest.push(result) > settings.within) latest.shift();
          const times = latest.reduce((sum, earlier) => sum + Number(identical(earlier, result)), 0);
          if (times < settings.repeats) continue;
          const sentence = `${result.call.tool.name} was called ${times} times with the same arguments and the same result.`;
          attempt.stop = { reason: "circuit_breaker:identical_calls", message: sentence };
        }
      },
      shouldStop: (assignment) => (attempt?.assignment === assignment ? attempt.stop : undefined),
    };
  },
});
