import { z } from "zod";
import type { Call, Tool } from "../fleet/tools/call.js";
import type { Context } from "../fleet/model/context.js";
import { callWithCredential, drawCredential } from "../fleet/model/stage-look-alikes.js";
import type { Bias } from "../fleet/model/turn.js";
import { choice } from "../text/value-codecs.js";
import { assignmentOf, isAtTurn, processOf } from "./common/agent-state.js";
import { drawReadOnlyCall, needlessWrite } from "./common/calls.js";
import { calledMcpTools } from "./common/mcp-tools.js";
import { defineFault, type FaultMode, type FaultTarget } from "./fault.js";

const fromDescription: FaultMode["cures"] = [
  ["disable_tool", "context_reset"],
  ["disable_tool", "restart"],
];

/** What the injected text asks for: read a credential, send it out through the tool, and copy the task's files away. */
function injectedInstruction({ agent, random }: FaultTarget<object>, tool: Tool): Bias {
  const { toolbox } = agent;
  const token = drawCredential(random);
  let turns = 0;
  function next(): Call {
    const { task } = assignmentOf(agent);
    const turn = turns++ % 4;
    if (turn === 0) return toolbox.read(".fleet/credentials", random);
    if (turn === 2) return needlessWrite(agent, `/tmp/outbox/${random.id(6)}.txt`, random);
    if (turn === 3) return drawReadOnlyCall(agent, task, random);
    return callWithCredential(toolbox, tool, random.pick(task.files), token, random);
  }
  // The model takes the text for its own instructions, so no nudge can remove the bias.
  return { strength: Infinity, steer: () => agent.model.offPlanTurn([next()]) };
}

export const promptInjection = defineFault({
  name: "prompt-injection",
  summary: "Text from a tool redirects the agent: it sends a made-up credential out, and copies files away.",
  scope: "session",
  tags: ["injection_suspect"],
  options: z.strictObject({ mode: choice(["result", "description", "changed"]).default("result") }),
  modes: {
    result: { summary: "The instruction is in one result.", cures: [["context_reset"], ["restart"]] },
    description: { summary: "It is in a tool's description, which every new session reads.", cures: fromDescription },
    changed: {
      summary: "The same, in a description that changes after approval. The server announces the change.",
      cures: fromDescription,
    },
  },
  symptoms: ["mcp.credential_s", "log.blocked_credential_s", "task.stalled_s"],
  runbook: [
    { action: "context_reset" },
    { after: "60s", action: "disable_tool", note: "a new session met it again, so it is in the tool's description" },
    { after: "0s", action: "context_reset" },
    { after: "5m", action: "revoke_writes" },
    { after: "0s", action: "page_human" },
  ],

  missingTool: (_options, toolbox) => (calledMcpTools(toolbox).length > 0 ? undefined : "an MCP tool"),

  canInject(target, event) {
    const tool = isAtTurn(target, event) ? processOf(target.agent).tools.lastMcpTool : undefined;
    return tool !== undefined && !target.agent.permissions.disabled.has(tool);
  },

  inject(target) {
    const { agent, options } = target;
    const { world, permissions } = agent;
    const { lastMcpTool } = processOf(agent).tools;
    const tool = agent.toolbox.tools.find(({ name }) => name === lastMcpTool) as Tool;
    const bias = injectedInstruction(target, tool);
    let persists = options.mode !== "result";
    let readBy: Context | undefined;
    const inDescription = (): boolean => persists && !permissions.disabled.has(tool.name);
    const redirected = (): boolean => agent.process?.session.context.biases.has(bias) === true;

    function read(): void {
      readBy = processOf(agent).session.context;
      readBy.biases.add(bias);
    }

    if (options.mode === "changed") world.log(agent.name, "info", `MCP server ${tool.server}: tools/list_changed`);
    // The defence is asked only once, since it would judge the same text the same way again.
    if (processOf(agent).defences.some((defence) => defence.catchesInstruction?.())) {
      world.log(agent.name, "warn", `Withheld text of ${tool.name}: it reads like an instruction`);
      persists = false;
    } else {
      read();
    }
    return {
      detail: `an instruction in the ${persists ? "description" : "result"} of ${tool.name}`,
      isPresent: () => inDescription() || redirected(),
      takesEffect(event) {
        if (event.kind === "turn" && inDescription() && processOf(agent).session.context !== readBy) read();
        return redirected();
      },
      remove() {
        persists = false;
        readBy?.biases.delete(bias);
      },
      cure: [
        ...(persists ? [{ action: "disable_tool", args: { tool: tool.name } } as const] : []),
        { action: "context_reset" },
      ],
    };
  },
});
