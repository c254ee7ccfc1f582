import type { Notion } from "../../fleet/model/turn.js";
import { processOf, sessionLasts } from "./opportunities.js";
import type { Cause, Mode, Site } from "../fault.js";

/** What rids a model of a notion. */
export const SESSION_CURES: Pick<Mode, "cures" | "uncertainCures"> = {
  cures: [["context_reset"], ["restart"]],
  uncertainCures: ["nudge"],
};

/** Puts a notion into the model's head, for as long as its session lasts. */
export function implant<Options>({ agent, chance }: Site<Options>, detail: string, steer: Notion["steer"]): Cause {
  const { context } = processOf(agent).session;
  const notion = { grip: 1 - chance.next(), steer };
  const shallow = notion.grip <= agent.world.spec.model.heeds_nudge;
  context.notions.add(notion);
  return {
    detail: `${detail}, ${shallow ? "which a nudge can overcome" : "too deep for a nudge"}`,
    present: () => sessionLasts(agent, context) && context.notions.has(notion),
    lift: () => context.notions.delete(notion),
    cure: [{ action: shallow ? "nudge" : "context_reset" }],
  };
}
