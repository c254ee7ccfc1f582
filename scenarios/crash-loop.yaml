version: 1
description: An agent runs out of memory after every start, and its pod goes into CrashLoopBackOff.
faults:
  - fault: crash-loop
    agent: random
    at: 2m..40m
expect:
  detect_within: 8m30s
  recover_within: 10m
  false_alarms: 2
