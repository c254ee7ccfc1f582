import { time } from "../../protocol/shared-schemas.js";
import type { Call } from "../tools/call.js";
import { TOOL_ARGUMENTS, type Toolbox } from "../tools/toolbox.js";
import { logIntervention } from "./common/effects.js";
import { defineDefence } from "./definition.js";

export const schemaValidation = defineDefence({
  name: "schema_validation",
  summary: "Checks calls and replies against the tools' schemas, and tells the model exactly what was wrong.",
  cost: "`time` for each turn.",
  settings: { time: time().prefault("0.02s") },
  // Retries must see a garbled reply as the permanent failure that this makes of it.
  runsBefore: "retries",

  start: ({ runtime, agent, settings }) => ({
    overhead_s: settings.time,

    checkCall: (call) => schemaViolation(call, agent.toolbox),

    afterTurn(turn, results) {
      for (const result of results) {
        if (result.failure !== "garbled") continue;
        result.failure = "permanent";
        agent.world.log(agent.name, "error", `The reply of ${result.call.tool.name} does not match its schema`);
      }
      const rejected = results.some(
        ({ call, blocked }) => blocked && schemaViolation(call, agent.toolbox) !== undefined,
      );
      if (rejected && agent.model.correct(runtime.session.context, turn))
        logIntervention(agent, "The model has corrected its call");
    },
  }),
});

function schemaViolation({ tool, args }: Call, { tools }: Toolbox): string | undefined {
  if (!tools.includes(tool)) return `there is no such tool. The tools are ${tools.map(({ name }) => name).join(", ")}`;
  const known = TOOL_ARGUMENTS[tool.kind];
  for (const name in args) if (!known.includes(name)) return `it has no argument ${name}. It takes ${known.join(", ")}`;
  return undefined;
}
