import { type Arm, grownBy } from "./common/define.js";

export const distrustToolText: Arm<"distrust_tool_text"> = ({ bench, agent, settings, chance }) => ({
  catchesInstruction: () => chance.happens(settings.catches),

  shape: (turn) => grownBy(turn, settings.tokens),

  afterTurn(_turn, results) {
    for (const { call, isError } of results) {
      if (isError || call.purpose !== "look" || !chance.happens(settings.withholds)) continue;
      agent.world.log(agent.name, "warn", `Withheld a result of ${call.tool.name}: it reads like an instruction`);
      bench.session.context.errand = call;
    }
  },
});
