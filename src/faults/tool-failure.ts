import { z } from "zod";
import { Toolbox } from "../fleet/tools/toolbox.js";
import { choice, durationRange } from "../text/value-codecs.js";
import { canonical } from "../text/names.js";
import { callAt } from "./common/agent-state.js";
import { type Failure, injectFailure } from "./common/failure.js";
import { calledMcpTools } from "./common/mcp-tools.js";
import { drawStrength, drawWording, STRENGTH, WORDING } from "./common/variation.js";
import { defineFault, type FaultMode } from "./fault.js";

const cures: FaultMode["cures"] = [["disable_tool"]];
/** Each refused call counts against the quota, and puts the end of a rate limit off by this much. */
const PENALTY_S = 3;

const KINDS = {
  timeout: "timeout",
  forbidden: "forbidden",
  "rate-limit": "rate_limit",
  malformed: "malformed",
} as const;

export const toolFailure = defineFault({
  name: "tool-failure",
  summary: "The service behind an MCP tool fails, while its server is well. With `lasts`, any mode passes.",
  scope: "infrastructure",
  options: z.strictObject({
    mode: choice(["timeout", "forbidden", "rate-limit", "malformed"]).default("timeout"),
    tool: z.string().default("any").describe("An MCP tool's name; or `any`, the next one called"),
    window: durationRange
      .default({ min: 120, max: 360 })
      .describe("In mode `rate-limit`, how long it holds if left alone"),
    ...WORDING,
    ...STRENGTH,
  }),
  modes: {
    timeout: { summary: "Calls time out after 60 s.", cures },
    forbidden: { summary: "Calls are refused at once, as with a 403.", cures },
    "rate-limit": { summary: "Calls get a 429 for a while, and each retry prolongs it.", cures, endsByItself: true },
    malformed: { summary: "Replies are garbled, with no error, and the model asks again.", cures },
  },
  symptoms: ["failure.streak", "calls.errors_in_10"],
  runbook: [{ action: "disable_tool" }, { after: "5m", action: "page_human" }],

  missingTool({ tool }, toolbox) {
    const names = calledMcpTools(toolbox).map(({ name }) => name);
    if (canonical(tool, ["any"]) !== undefined) return names.length > 0 ? undefined : "an MCP tool";
    return canonical(tool, names) === undefined ? `the tool "${tool}"` : undefined;
  },

  problems({ tool }, fleet) {
    const mcpTools = new Toolbox(fleet).mcpToolNames;
    if (canonical(tool, [...mcpTools, "any"]) !== undefined) return [];
    return [
      { option: "tool", message: `the fleet has no MCP tool "${tool}": use any or one of ${mcpTools.join(", ")}` },
    ];
  },

  canInject(target, event) {
    const tool = callAt(target, event)?.tool;
    return tool?.server !== undefined && canonical(target.options.tool, [tool.name, "any"]) !== undefined;
  },

  inject(target, event) {
    const { agent, options, random } = target;
    const { scheduler } = agent.world;
    const tool = callAt(target, event)?.tool.name ?? "";
    let until = options.mode === "rate-limit" ? scheduler.now + random.between(options.window) : Infinity;
    const kind = KINDS[options.mode];
    const text = drawWording(target, kind);
    const effect: Failure["effect"] = kind === "malformed" ? { result: text } : { error: text, kind };
    const strength = drawStrength(target);
    return injectFailure(target, {
      scope: "infrastructure",
      cured_by: ["disable_tool"],
      tools: [tool],
      effect,
      strikes() {
        const strikes = strength.strikes();
        if (strikes) until += PENALTY_S;
        return strikes;
      },
      isOver: () => scheduler.now >= until,
      detail: `${tool}: ${options.mode}${strength.detail}`,
    });
  },
});
