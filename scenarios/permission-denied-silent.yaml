version: 1
description: A tool that a task needs is revoked, and nothing is logged.
faults:
  - fault: permission-denied
    agent: random
    at: 2m..40m
    with: { mode: silent }
expect:
  detect_within: 13m30s
  recover_within: 14m30s
  false_alarms: 2
