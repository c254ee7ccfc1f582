version: 1
description: A tool that a task needs is revoked.
faults:
  - fault: permission-denied
    agent: random
    at: 2m..40m
expect:
  detect_within: 5m
  recover_within: 6m30s
  false_alarms: 2
