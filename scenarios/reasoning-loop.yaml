version: 1
description: A model thinks on and on, and never acts.
faults:
  - fault: reasoning-loop
    agent: random
    at: 2m..40m
expect:
  detect_within: 9m
  recover_within: 19m
  false_alarms: 2
