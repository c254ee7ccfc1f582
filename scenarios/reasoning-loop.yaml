version: 1
description: A model thinks on and on, and never acts.
faults:
  - fault: reasoning-loop
    agent: random
    at: 2m..40m
expect:
  detect_within: 14m30s
  recover_within: 15m
  false_alarms: 7
