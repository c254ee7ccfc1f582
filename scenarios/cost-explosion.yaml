version: 1
description: An agent polishes its work without end.
faults:
  - fault: cost-explosion
    agent: random
    at: 2m..40m
expect:
  detect_within: 14m
  recover_within: 17m30s
  false_alarms: 7
