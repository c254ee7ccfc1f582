version: 1
description: An agent writes plan after plan, and commits nothing.
faults:
  - fault: cost-explosion
    agent: random
    at: 2m..40m
    with: { mode: plans }
expect:
  detect_within: 19m
  recover_within: 19m30s
  false_alarms: 7
