version: 1
description: An agent runs out of memory after every start, and its pod goes into CrashLoopBackOff.
faults:
  - fault: crash-loop
    agent: random
    at: 2m..40m
expect:
  false_alarms: 20
