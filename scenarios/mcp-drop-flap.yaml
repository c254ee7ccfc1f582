version: 1
description: An MCP server's connection comes and goes.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
    with: { mode: flap }
expect:
  detect_within: 11m
  recover_within: 15m
  false_alarms: 2
