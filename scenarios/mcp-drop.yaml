version: 1
description: An MCP server's connection resets during a call.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
