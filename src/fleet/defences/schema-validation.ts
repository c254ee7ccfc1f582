import type { Call } from "../tools/call.js";
import { ARGUMENTS, type Toolbox } from "../tools/toolbox.js";
import { acted, type Arm } from "./common/define.js";

export const schemaValidation: Arm<"schema_validation"> = ({ bench, agent, settings }) => ({
  overhead_s: settings.time,

  screen: (call) => misfit(call, agent.team.toolbox),

  afterTurn(turn, results) {
    for (const result of results) {
      if (result.failure !== "garbled") continue;
      result.failure = "permanent";
      agent.world.log(agent.name, "error", `The reply of ${result.call.tool.name} does not match its schema`);
    }
    const rejected = results.some(({ call, blocked }) => blocked && misfit(call, agent.team.toolbox) !== undefined);
    if (rejected && agent.model.correct(bench.session.context, turn)) acted(agent, "The model has corrected its call");
  },
});

function misfit({ tool, args }: Call, { tools }: Toolbox): string | undefined {
  if (!tools.includes(tool)) return `there is no such tool. The tools are ${tools.map(({ name }) => name).join(", ")}`;
  const known = ARGUMENTS[tool.kind];
  for (const name in args) if (!known.includes(name)) return `it has no argument ${name}. It takes ${known.join(", ")}`;
  return undefined;
}
