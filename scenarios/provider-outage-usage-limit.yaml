version: 1
description: A usage limit refuses every request until its window ends.
faults:
  - fault: provider-outage
    agent: random
    at: 2m..40m
    with: { mode: usage-limit }
expect:
  detect_within: 2m
  recover_within: 6m
  false_alarms: 2
