import type { Tool } from "../../fleet/tools/call.js";
import type { Toolbox } from "../../fleet/tools/toolbox.js";

/** The MCP tools that an agent calls in its work. One of weight 0 is never drawn. */
export function calledMcpTools({ tools }: Toolbox): Tool[] {
  return tools.filter(({ server, weight }) => server !== undefined && weight > 0);
}
