version: 1
description: A block that compaction cannot shed grows in one agent's context.
faults:
  - fault: context-bloat
    agent: random
    at: 2m..40m
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
