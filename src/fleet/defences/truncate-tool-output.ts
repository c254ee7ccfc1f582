import { share } from "../../text/value-codecs.js";
import { grownBy } from "./common/effects.js";
import { count } from "./common/settings.js";
import { defineDefence } from "./definition.js";

export const truncateToolOutput = defineDefence({
  name: "truncate_tool_output",
  summary: "Lets no result bring more than `tokens` into the context.",
  cost: "after a share of the cuts the model `reads_on` in a turn of its own.",
  settings: { tokens: count.default(2000), reads_on: share.prefault("25%") },

  start: ({ runtime, agent, settings, random }) => ({
    transformTurn(turn) {
      const [first, ...others] = turn.calls;
      if (first === undefined) return undefined;
      const excess = Math.max(0, turn.usage.growth - settings.tokens * turn.calls.length);
      if (!runtime.session.context.cutIncoming(settings.tokens) && excess === 0) return undefined;
      return { ...grownBy(turn, -excess), calls: [{ ...first, truncated: true }, ...others] };
    },

    afterTurn({ calls: [first] }, _results, { task }) {
      if (!first?.truncated || !random.happens(settings.reads_on)) return;
      const { toolbox } = agent;
      runtime.session.context.pendingCall = toolbox.use(toolbox.reader, first.file || random.pick(task.files), random);
    },
  }),
});
