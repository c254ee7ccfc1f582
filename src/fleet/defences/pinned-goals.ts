import { type Arm, grownBy } from "./common/define.js";

export const pinnedGoals: Arm<"pinned_goals"> = ({ bench, settings }) => ({
  shape(turn, { task }) {
    const { context } = bench.session;
    if (context.isBriefedOn(task)) context.readBrief(task);
    return grownBy(turn, settings.tokens);
  },
});
