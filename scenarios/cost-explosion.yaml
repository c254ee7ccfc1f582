version: 1
description: An agent polishes its work without end.
faults:
  - fault: cost-explosion
    agent: random
    at: 2m..40m
expect:
  detect_within: 16m30s
  recover_within: 23m30s
  false_alarms: 7
