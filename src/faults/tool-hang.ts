import { z } from "zod";
import type { Tool } from "../fleet/tools/call.js";
import { Toolbox } from "../fleet/tools/toolbox.js";
import { canonical } from "../text/names.js";
import { callAt } from "./common/agent-state.js";
import { curesOf, injectFailure } from "./common/failure.js";
import { drawStrength, STRENGTH } from "./common/variation.js";
import { defineFault } from "./fault.js";

const builtInNames = ({ tools }: Toolbox): string[] =>
  tools.filter(({ server }) => server === undefined).map(({ name }) => name);

const isMeant = (wanted: string, { name, server }: Tool): boolean =>
  server === undefined && canonical(wanted, [name, "any"]) !== undefined;

export const toolHang = defineFault({
  name: "tool-hang",
  summary: "A tool that is built into the client never returns.",
  scope: "process",
  options: z.strictObject({
    tool: z.string().default("any").describe("A tool such as `Grep`; or `any`, the next built-in one called"),
    ...STRENGTH,
  }),
  modes: {
    stuck: {
      summary: "The call stays open with no error. A nudge ends that call, and the next one hangs again.",
      cures: curesOf("process"),
    },
  },
  symptoms: ["calls.oldest_open_s", "calls.quiet_s"],
  runbook: [{ action: "restart" }, { after: "10m", action: "page_human" }],

  missingTool: ({ tool }, { tools }) => (tools.some((own) => isMeant(tool, own)) ? undefined : `the tool "${tool}"`),

  problems({ tool }, fleet) {
    const names = builtInNames(new Toolbox(fleet));
    if (canonical(tool, [...names, "any"]) !== undefined) return [];
    const message = `the fleet has no built-in tool "${tool}": use any or one of ${names.join(", ")}`;
    return [{ option: "tool", message }];
  },

  canInject(target, event) {
    const call = callAt(target, event);
    return call !== undefined && !call.optional && isMeant(target.options.tool, call.tool);
  },

  inject(target, event) {
    const tool = callAt(target, event)?.tool.name ?? "";
    const { strikes, detail } = drawStrength(target);
    return injectFailure(target, {
      scope: "process",
      tools: [tool],
      effect: { hang: true },
      strikes,
      detail: `${tool} hangs${detail}`,
    });
  },
});
