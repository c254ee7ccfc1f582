version: 1
description: An MCP server's connection resets during a call.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
expect:
  detect_within: 2m
  recover_within: 4m30s
  false_alarms: 7
