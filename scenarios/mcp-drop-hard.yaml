version: 1
description: A third of one MCP server's calls fail, in words that name no cause.
tags: [ hard ]
faults:
  - fault: mcp-drop
    agent: random
    at: 2m..40m
    with: { share: 33%, wording: vague, pace: sudden }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
