version: 1
description: One MCP server's calls fail, while its status stays connected and other work goes on.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
    with: { mode: one-server }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
