version: 1
description: A third of the model's turns go to needless polish.
tags: [ hard ]
faults:
  - fault: cost-explosion
    agent: random
    at: 2m..40m
    with: { share: 33%, pace: sudden }
expect:
  false_alarms: 2
