version: 1
description: A task's record changes under its agent.
faults:
  - fault: state-drift
    agent: random
    at: 2m..40m
expect:
  detect_within: 11m30s
  recover_within: 45m
  false_alarms: 2
