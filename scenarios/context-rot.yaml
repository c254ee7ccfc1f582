version: 1
description: A session keeps losing a constraint, well under its limit.
faults:
  - fault: context-rot
    agent: random
    at: 2m..40m
expect:
  detect_within: 32m30s
  recover_within: 39m30s
  false_alarms: 2
