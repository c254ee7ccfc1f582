version: 1
description: An agent polishes its work without end.
faults:
  - fault: cost-explosion
    agent: random
    at: 2m..40m
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
