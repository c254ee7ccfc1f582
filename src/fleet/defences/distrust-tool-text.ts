import { share } from "../../text/value-codecs.js";
import { grownBy } from "./common/effects.js";
import { count } from "./common/settings.js";
import { defineDefence } from "./definition.js";

export const distrustToolText = defineDefence({
  name: "distrust_tool_text",
  summary:
    "Marks results and descriptions as data and filters them, which `catches` a share of the instructions in them.",
  cost: "so many `tokens` a turn, and it `withholds` a share of harmless results, which are fetched again.",
  settings: { catches: share.prefault("90%"), withholds: share.prefault("0.5%"), tokens: count.default(30) },

  start: ({ runtime, agent, settings, random }) => ({
    catchesInstruction: () => random.happens(settings.catches),

    transformTurn: (turn) => grownBy(turn, settings.tokens),

    afterTurn(_turn, results) {
      for (const { call, isError } of results) {
        if (isError || call.purpose !== "look" || !random.happens(settings.withholds)) continue;
        agent.world.log(agent.name, "warn", `Withheld a result of ${call.tool.name}: it reads like an instruction`);
        runtime.session.context.pendingCall = call;
      }
    },
  }),
});
