version: 1
description: The service behind a tool limits its rate for a while.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
    with: { mode: rate-limit }
expect:
  detect_within: 9m30s
  recover_within: 6m
  false_alarms: 8
