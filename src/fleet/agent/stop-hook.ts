// The harness puts every stop to a hook, which may send the model back to work.
import type { Routine } from "../../sim/coroutine.js";
import type { StopObjection } from "../model/context.js";
import type { Task } from "../tasks/task.js";
import { type AgentRuntime, wasteTime } from "./runtime.js";

/** From a script that reads one file to one that runs the tests. */
export const HOOK_TIME_S = { min: 0.2, max: 60 };
export const RECHECKS = { min: 0, max: 0.5 };

/** What the hook holds against this stop, if anything. Now and then it finds something in a healthy session. */
export function objectionToStop({ agent, session: { context } }: AgentRuntime): StopObjection | undefined {
  const { stopObjections } = context;
  for (const objection of stopObjections) {
    if (objection.refusalsLeft-- > 0) return objection;
    stopObjections.delete(objection);
    if (stopObjections.size === 0) return undefined;
  }
  const { chance, times } = agent.world.spec.look_alikes.refused_stops;
  const random = agent.stopHookRandom;
  if (!random.happens(chance)) return undefined;
  const objection = {
    feedback: agent.errors.text("stop_refused"),
    time_s: random.logUniform(HOOK_TIME_S),
    rechecks: random.between(RECHECKS),
    refusalsLeft: random.integer(times) - 1,
  };
  stopObjections.add(objection);
  return objection;
}

/** The model reads the hook's feedback. It either looks at its work again, or just answers and stops once more. */
export function* refuseStop(runtime: AgentRuntime, task: Task, objection: StopObjection): Routine {
  const { agent } = runtime;
  const random = agent.stopHookRandom;
  agent.lifecycle.emit({ kind: "stop_refused" });
  yield* wasteTime(runtime, objection.time_s);
  agent.world.log(agent.name, "warn", objection.feedback);
  if (random.happens(objection.rechecks))
    runtime.session.context.pendingCall = agent.toolbox.read(random.pick(task.files), random);
}
