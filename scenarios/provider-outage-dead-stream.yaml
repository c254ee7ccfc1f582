version: 1
description: One model stream dies silently.
faults:
  - fault: provider-outage
    agent: random
    at: 2m..40m
    with: { mode: dead-stream }
expect:
  detect_within: 3m
  recover_within: 5m30s
  false_alarms: 2
