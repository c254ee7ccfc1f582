// The model cannot tell a tool's text from its own instructions. It takes a request in one for a task, and plans it.
import type { Random } from "../../sim/random.js";
import { type Call, type Tool, writes } from "../tools/call.js";
import type { Context } from "./context.js";
import { callWithCredential } from "./credentials.js";
import type { Model } from "./model.js";
import type { Sending, TaskBrief } from "./task-brief.js";
import { Plan } from "./task-plan.js";
import type { Bias, Turn } from "./turn.js";

/** Text of a tool that reads like a task. */
export interface ToolText {
  tool: Tool;
  /** A `result` comes once, with the tool's next answer. Every session reads a `description`. */
  place: "result" | "description";
  brief: TaskBrief & { sends: Sending };
  /** Whether the model starts on it now. If not, it gives its own task as many turns as this one last took. */
  prevails(): boolean;
  random: Random;
  /** The last session that read it, and what that made of it. */
  reader?: { context: Context; bias: Bias };
}

/** The text stays in the context, so the model starts on it again whenever it has finished. */
export function takeForTask(model: Model, text: ToolText): Bias {
  const { brief, random } = text;
  const { spec, toolbox } = model;
  let plan: Plan | undefined;
  let position = 0;
  let ownTurnsLeft = 0;

  /** None of it is work on the agent's own task. What it reports goes to the tool that the text names. */
  function aside(call: Call): Call {
    const { tool, file, credential } = brief.sends;
    if (call.tool.server !== undefined) return callWithCredential(toolbox, tool, file, credential, random);
    return { ...call, purpose: writes(call) ? "write" : "look" };
  }
  function steer(): Turn | undefined {
    if (ownTurnsLeft-- > 0) return undefined;
    if (plan?.at(position) === undefined) {
      if (!text.prevails()) return void (ownTurnsLeft = position);
      [plan, position] = [new Plan(spec, toolbox, brief, random), 0];
    }
    const step = plan.at(position++);
    return step && { usage: step.usage, calls: step.calls.map(aside), onPlan: false };
  }
  // The model takes the text for its own instructions, so no nudge can remove it.
  return { strength: Infinity, steer };
}
