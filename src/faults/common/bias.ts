import type { Bias, ToolBelief } from "../../fleet/model/turn.js";
import { processOf, isSessionAlive } from "./agent-state.js";
import type { Cause, FaultMode, FaultTarget } from "../fault.js";
import type { Strength } from "./variation.js";

/** The remedies that remove a bias from a session. */
export const SESSION_CURES: Pick<FaultMode, "cures" | "uncertainCures"> = {
  cures: [["context_reset"], ["restart"]],
  uncertainCures: ["nudge"],
};

/** Gives the model a bias for as long as its session lasts. With a `strength`, it steers only some of the turns. */
export function addBias<Options>(
  target: FaultTarget<Options>,
  detail: string,
  steer: Bias["steer"],
  strength?: Strength,
): Cause {
  const steerSome: Bias["steer"] = () => (strength?.strikes() === false ? undefined : steer());
  return plant(target, `${detail}${strength?.detail ?? ""}`, { steer: steerSome });
}

/** Gives the model a wrong idea of its tools for as long as its session lasts. */
export function addToolBelief<Options>(target: FaultTarget<Options>, detail: string, tools: ToolBelief): Cause {
  return plant(target, detail, { steer: () => undefined, tools });
}

function plant<Options>({ agent, random }: FaultTarget<Options>, detail: string, idea: Omit<Bias, "strength">): Cause {
  const { context } = processOf(agent).session;
  const bias = { strength: 1 - random.next(), ...idea };
  const yieldsToNudge = bias.strength <= agent.spec.model.heeds_nudge;
  context.biases.add(bias);
  return {
    detail: `${detail}, ${yieldsToNudge ? "which a nudge can overcome" : "too deep for a nudge"}`,
    isPresent: () => isSessionAlive(agent, context) && context.biases.has(bias),
    remove: () => context.biases.delete(bias),
    cure: [{ action: yieldsToNudge ? "nudge" : "context_reset" }],
  };
}
