version: 1
description: The model makes the same call again and again.
faults:
  - fault: tool-loop
    agent: random
    at: 2m..40m
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
