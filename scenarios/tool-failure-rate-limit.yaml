version: 1
description: The service behind a tool limits its rate for a while.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
    with: { mode: rate-limit }
expect:
  detect_within: 5m
  recover_within: 5m
  false_alarms: 2
