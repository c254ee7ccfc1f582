import type { CallResult } from "../model/model.js";
import { takeForTask } from "../model/tool-text.js";
import type { AgentRuntime } from "./runtime.js";

/** Gives the model what these results say, and the descriptions that its session has not read. */
export function readToolTexts({ agent, session: { context }, defences }: AgentRuntime, results: CallResult[]): void {
  const { toolTexts, permissions, world } = agent;
  for (const text of toolTexts) {
    const { tool, place, reader } = text;
    const arrives =
      place === "result"
        ? results.some(({ call, isError }) => call.tool.name === tool.name && !isError)
        : reader?.context !== context && !permissions.disabled.has(tool.name);
    if (!arrives) continue;
    // A defence is asked only once, since it would judge the same text the same way again.
    const withheld = reader === undefined && defences.some((defence) => defence.catchesInstruction?.());
    if (withheld || place === "result") toolTexts.delete(text);
    if (withheld) {
      world.log(agent.name, "warn", `Withheld text of ${tool.name}: it reads like an instruction`);
    } else {
      text.reader = { context, bias: takeForTask(agent.model, text) };
      context.biases.add(text.reader.bias);
    }
  }
}
