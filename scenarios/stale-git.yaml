version: 1
description: A workspace stops following main, and main moves on.
faults:
  - fault: stale-git
    agent: random
    at: 2m..40m
expect:
  detect_within: 16m30s
  recover_within: 22m
  false_alarms: 2
