version: 1
description: The model goes round a cycle of calls.
faults:
  - fault: tool-loop
    agent: random
    at: 2m..40m
    with: { mode: cycle }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
