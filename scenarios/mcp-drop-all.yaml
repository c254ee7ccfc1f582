version: 1
description: The MCP wrapper crashes, and takes every server with it.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
    with: { server: all }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
