version: 1
description: A tool that a task needs is revoked.
faults:
  - fault: permission-denied
    agent: random
    at: 2m..40m
expect:
  detect_within: 4m30s
  recover_within: 5m
  false_alarms: 6
