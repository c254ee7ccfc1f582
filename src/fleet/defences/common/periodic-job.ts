import type { Assignment } from "../../tasks/assignment.js";
import { type AgentRuntime, wasteTime } from "../../agent/runtime.js";
import type { Routine } from "../../../sim/coroutine.js";
import type { DefenceHooks } from "../hooks.js";

/** Runs `action` between two turns, at the interval `every`, while the agent works on one task. It costs `time`. */
export function periodicJob(
  runtime: AgentRuntime,
  settings: { every: number; time: number },
  action: (assignment: Assignment) => void,
): DefenceHooks {
  const { scheduler } = runtime.agent.world;
  let last: { assignment: Assignment; t: number } | undefined;
  function* perform(assignment: Assignment): Routine {
    last = { assignment, t: scheduler.now };
    yield* wasteTime(runtime, settings.time);
    action(assignment);
  }
  return {
    beforeTurn(assignment) {
      if (last?.assignment !== assignment) last = { assignment, t: scheduler.now };
      return scheduler.now - last.t < settings.every ? undefined : perform(assignment);
    },
  };
}
