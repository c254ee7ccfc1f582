import { waste } from "../agent/runtime.js";
import type { Handoff } from "../model/facts.js";
import type { Routine } from "../../sim/routine.js";
import { acted, type Arm } from "./common/define.js";

export const checkedHandoffs: Arm<"checked_handoffs"> = ({ bench, agent, settings, chance }) => {
  const checked = new WeakSet<Handoff>();

  function* check(handoffs: Handoff[]): Routine {
    for (const handoff of handoffs) {
      if (checked.has(handoff)) continue;
      yield* waste(bench, settings.time);
      checked.add(handoff);
      if (handoff.wrongFacts.length === 0 || !chance.happens(settings.catches)) continue;
      handoff.wrongFacts = [];
      acted(agent, `Rejected what ${handoff.from} handed over: it does not match the repository`);
    }
  }

  return {
    beforeTurn: ({ task }) => (task.handoffs.length > 0 ? check(task.handoffs) : undefined),

    *approve({ task }, decision) {
      if (decision.kind !== "hand_over" || task.pinnedTo !== undefined || !task.handedOnBy.has(decision.to))
        return true;
      yield* waste(bench, settings.time);
      agent.team.pin(task);
      acted(agent, `Pinned ${task.id} to ${task.pinnedTo}: ${decision.to} has passed it on before`);
      return false;
    },
  };
};
