import { type Arm, grownBy } from "./common/define.js";

export const truncateToolOutput: Arm<"truncate_tool_output"> = ({ bench, agent, settings, chance }) => ({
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
});
