import { grownBy } from "./common/effects.js";
import { count } from "./common/settings.js";
import { defineDefence } from "./definition.js";

export const pinnedGoals = defineDefence({
  name: "pinned_goals",
  summary: "Repeats the task's requirements at every turn.",
  cost: "so many `tokens` of context a turn.",
  settings: { tokens: count.default(80) },

  start: ({ runtime, settings }) => ({
    transformTurn(turn, { task }) {
      const { context } = runtime.session;
      if (context.isBriefedOn(task)) context.readBrief(task);
      return grownBy(turn, settings.tokens);
    },
  }),
});
