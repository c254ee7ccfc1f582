/** The server in a tool name such as `mcp__github__get_issue`. */
export function mcpServerOf(toolName: string): string | undefined {
  return toolName.startsWith("mcp__") ? toolName.split("__")[1] : undefined;
}

/** `get_issue` for `mcp__github__get_issue`. The name of a tool that is not from MCP is unchanged. */
export function withoutMcpServer(toolName: string): string {
  return toolName.startsWith("mcp__") ? toolName.slice(toolName.lastIndexOf("__") + 2) : toolName;
}
