# What goes wrong. `fleet-chaos list` shows the faults.
version: 1
name: starter
description: An MCP server stops answering, while its connection still looks fine.
duration: 60m

faults:
  - fault: mcp-drop
    agent: random         # a name, a list, random or all
    at: 2m..40m           # drawn from the seed, so that no watchdog can learn it
    with: { mode: hang }

expect:                   # a miss is exit code 1
  detect_within: 10m
  recover_within: 15m
