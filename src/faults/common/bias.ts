import type { Bias } from "../../fleet/model/turn.js";
import { processOf, isSessionAlive } from "./agent-state.js";
import type { Cause, FaultMode, FaultTarget } from "../fault.js";

/** The remedies that remove a bias from a session. */
export const SESSION_CURES: Pick<FaultMode, "cures" | "uncertainCures"> = {
  cures: [["context_reset"], ["restart"]],
  uncertainCures: ["nudge"],
};

/** Gives the model a bias for as long as its session lasts. */
export function addBias<Options>({ agent, random }: FaultTarget<Options>, detail: string, steer: Bias["steer"]): Cause {
  const { context } = processOf(agent).session;
  const bias = { strength: 1 - random.next(), steer };
  const yieldsToNudge = bias.strength <= agent.spec.model.heeds_nudge;
  context.biases.add(bias);
  return {
    detail: `${detail}, ${yieldsToNudge ? "which a nudge can overcome" : "too deep for a nudge"}`,
    isPresent: () => isSessionAlive(agent, context) && context.biases.has(bias),
    remove: () => context.biases.delete(bias),
    cure: [{ action: yieldsToNudge ? "nudge" : "context_reset" }],
  };
}
