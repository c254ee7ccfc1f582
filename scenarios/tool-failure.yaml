version: 1
description: The service behind a tool times out.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
expect:
  detect_within: 9m
  recover_within: 9m30s
  false_alarms: 7
