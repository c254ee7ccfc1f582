version: 1
description: The model is silent for minutes before it answers.
faults:
  - fault: provider-outage
    agent: random
    at: 2m..40m
    with: { mode: stall }
expect:
  detect_within: 11m30s
  recover_within: 22m
  false_alarms: 2
