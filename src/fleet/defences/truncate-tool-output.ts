import { share } from "../../text/values.js";
import { grownBy } from "./common/effects.js";
import { count } from "./common/settings.js";
import { defineDefence } from "./definition.js";

export const truncateToolOutput = defineDefence({
  name: "truncate_tool_output",
  summary: "Lets no result bring more than `tokens` into the context.",
  cost: "after a share of the cuts the model `reads_on` in a turn of its own.",
  settings: { tokens: count.default(2000), reads_on: share.prefault("25%") },

  start: ({ bench, agent, settings, chance }) => ({
    shape(turn) {
      const [first, ...others] = turn.calls;
      if (first === undefined) return undefined;
      const excess = Math.max(0, turn.effort.growth - settings.tokens * turn.calls.length);
      if (!bench.session.context.cutIncoming(settings.tokens) && excess === 0) return undefined;
      return { ...grownBy(turn, -excess), calls: [{ ...first, truncated: true }, ...others] };
    },

    afterTurn({ calls: [first] }, _results, { task }) {
      if (!first?.truncated || !chance.happens(settings.reads_on)) return;
      const { toolbox } = agent.team;
      bench.session.context.errand = toolbox.use(toolbox.reader, first.file || chance.pick(task.files), chance);
    },
  }),
});
