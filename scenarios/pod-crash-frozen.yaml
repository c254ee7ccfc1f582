version: 1
description: An agent's process hangs in a pod that stays Ready.
faults:
  - fault: pod-crash
    agent: random
    at: 2m..40m
    with: { mode: frozen }
expect:
  detect_within: 1m30s
  recover_within: 4m30s
  false_alarms: 2
