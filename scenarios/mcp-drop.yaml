version: 1
description: An MCP server's connection resets during a call.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
expect:
  detect_within: 1m30s
  recover_within: 3m
  false_alarms: 2
