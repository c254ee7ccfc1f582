version: 1
description: The service behind a tool times out.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
