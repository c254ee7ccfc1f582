version: 1
description: An MCP server stops answering, and still shows as connected.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
    with: { mode: hang }
expect:
  detect_within: 3m30s
  recover_within: 6m30s
  false_alarms: 2
