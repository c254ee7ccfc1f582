version: 1
description: A tool that a task needs is revoked.
faults:
  - fault: permission-denied
    agent: random
    at: 2m..40m
expect:
  detect_within: 11m
  recover_within: 11m30s
  false_alarms: 2
