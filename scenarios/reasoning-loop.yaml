version: 1
description: A model thinks on and on, and never acts.
faults:
  - fault: reasoning-loop
    agent: random
    at: 2m..40m
expect:
  detect_within: 21m
  recover_within: 22m30s
  false_alarms: 2
