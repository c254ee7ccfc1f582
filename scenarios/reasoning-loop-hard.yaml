version: 1
description: A third of the model's turns are three minutes of thinking that leads nowhere.
tags: [ hard ]
faults:
  - fault: reasoning-loop
    agent: random
    at: 2m..40m
    with: { thinking: 3m, share: 33%, pace: sudden }
expect:
  detect_within: 11m30s
  recover_within: 15m
  false_alarms: 2
