version: 1
description: The service behind a tool limits its rate for a while.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
    with: { mode: rate-limit }
expect:
  detect_within: 2m30s
  recover_within: 3m30s
  false_alarms: 6
