version: 1
description: An agent's pod is deleted in the middle of a task.
faults:
  - fault: pod-crash
    agent: random
    at: 2m..40m
expect:
  detect_within: 1m
  recover_within: 3m30s
  false_alarms: 2
