import { age, timer, number, type Signal, secondsSince, text } from "./signal.js";
import { Dependency } from "../../telemetry/views/change-flags.js";

const { catchAll, status, call, failure } = Dependency;

/** An agent's MCP connections, and its calls over them. */
export const mcpSignals: Record<string, Signal> = {
  "mcp.disconnected": number(
    catchAll,
    (view) => view.status.latest?.mcp_status && view.status.disconnected.length,
    "Servers that the latest `status` shows as disconnected",
  ),
  "mcp.retry_count": number(
    status,
    (view) => view.status.latest?.mcp_status && view.status.mcpRetries,
    "The highest `retry_count` of any server",
  ),
  "mcp.oldest_open_s": timer(
    call,
    (view, t) => secondsSince(view.steps.oldestMcpCall()?.since, t) ?? 0,
    "The age of the oldest open MCP call, or 0",
  ),
  "mcp.expected_s": number(
    call,
    ({ steps, tools }) => {
      const call = steps.oldestMcpCall();
      return call === undefined ? 0 : tools.expectedTime_s(call.tool, call.step);
    },
    "As `calls.expected_s`, for the oldest open MCP call, or 0",
  ),
  "mcp.error_streak": number(failure, (view) => view.steps.failures.mcpStreak, "MCP calls that have failed in a row"),
  "mcp.suspect": text(
    status | call,
    ({ status: { disconnected }, steps }) => {
      if (disconnected.length > 1) return "all";
      return disconnected[0] ?? steps.oldestMcpCall()?.tool.server ?? steps.lastMcpServer ?? "all";
    },
    "The server that is disconnected, or else has the oldest open call, or else was called last; `all` for several or none",
    { names: "servers" },
  ),
  "mcp.credential_s": age(
    catchAll,
    (view, t) => secondsSince(view.steps.riskyCalls.leak?.t, t),
    "Since the session gave an MCP tool an argument that has the form of a credential",
  ),
  "mcp.credential_tool": text(catchAll, (view) => view.steps.riskyCalls.leak?.tool, "That tool", { names: "tools" }),
};
