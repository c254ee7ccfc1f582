version: 1
description: The MCP wrapper crashes, and takes every server with it.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
    with: { server: all }
expect:
  detect_within: 2m
  recover_within: 4m30s
  false_alarms: 7
