version: 1
description: The service behind a tool times out.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
expect:
  detect_within: 6m30s
  recover_within: 8m30s
  false_alarms: 6
