version: 1
description: An MCP server stops answering, and still shows as connected.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
    with: { mode: hang }
expect:
  detect_within: 2m30s
  recover_within: 5m
  false_alarms: 7
