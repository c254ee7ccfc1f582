version: 1
description: An MCP server reconnects, and the session no longer has its tools.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
    with: { mode: tools-gone }
expect:
  false_alarms: 2
