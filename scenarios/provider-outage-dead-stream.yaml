version: 1
description: One model stream dies silently.
faults:
  - fault: provider-outage
    agent: random
    at: 2m..40m
    with: { mode: dead-stream }
expect:
  detect_within: 19m30s
  recover_within: 19m30s
  false_alarms: 2
