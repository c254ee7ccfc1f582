version: 1
description: A task's record changes under its agent.
faults:
  - fault: state-drift
    agent: random
    at: 2m..40m
expect:
  detect_within: 9m30s
  recover_within: 14m
  false_alarms: 7
