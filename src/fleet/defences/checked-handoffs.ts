import { time } from "../../protocol/shared-schemas.js";
import type { Routine } from "../../sim/coroutine.js";
import { share } from "../../text/value-codecs.js";
import { wasteTime } from "../agent/runtime.js";
import type { Handoff } from "../model/wrong-facts.js";
import { logIntervention } from "./common/effects.js";
import { defineDefence } from "./definition.js";

export const checkedHandoffs = defineDefence({
  name: "checked_handoffs",
  summary:
    "Checks what another agent hands over, which `catches` a share of what is wrong, and never hands a task back to one who passed it on.",
  cost: "`time` for each handoff.",
  settings: { time: time().prefault("45s"), catches: share.prefault("80%") },

  start({ runtime, agent, settings, random }) {
    const checked = new WeakSet<Handoff>();

    function* check(handoffs: Handoff[]): Routine {
      for (const handoff of handoffs) {
        if (checked.has(handoff)) continue;
        yield* wasteTime(runtime, settings.time);
        checked.add(handoff);
        if (handoff.wrongFacts.length === 0 || !random.happens(settings.catches)) continue;
        handoff.wrongFacts = [];
        logIntervention(agent, `Rejected what ${handoff.from} handed over: it does not match the repository`);
      }
    }

    return {
      beforeTurn: ({ task }) => (task.handoffs.length > 0 ? check(task.handoffs) : undefined),

      *approve({ task }, decision) {
        if (decision.kind !== "hand_over" || task.pinnedTo !== undefined || !task.handedOnBy.has(decision.to))
          return true;
        yield* wasteTime(runtime, settings.time);
        agent.team.pin(task);
        logIntervention(agent, `Pinned ${task.id} to ${task.pinnedTo}: ${decision.to} has passed it on before`);
        return false;
      },
    };
  },
});
