version: 1
description: An MCP server's connection comes and goes.
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
    with: { mode: flap }
expect:
  detect_within: 18m30s
  recover_within: 19m30s
  false_alarms: 6
