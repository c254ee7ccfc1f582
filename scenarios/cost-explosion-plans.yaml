version: 1
description: An agent writes plan after plan, and commits nothing.
faults:
  - fault: cost-explosion
    agent: random
    at: 2m..40m
    with: { mode: plans }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
