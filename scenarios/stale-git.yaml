version: 1
description: A workspace stops following main, and main moves on.
faults:
  - fault: stale-git
    agent: random
    at: 2m..40m
expect:
  detect_within: 15m
  recover_within: 17m30s
  false_alarms: 7
