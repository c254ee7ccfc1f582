version: 1
description: A new session never gets its first reply.
faults:
  - fault: provider-outage
    agent: random
    at: 2m..40m
    with: { mode: no-first-reply }
expect:
  detect_within: 4m
  recover_within: 45m
  false_alarms: 2
