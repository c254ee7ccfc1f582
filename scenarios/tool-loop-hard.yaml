version: 1
description: The same call comes back in a third of the turns, with real work in between.
tags: [ hard ]
faults:
  - fault: tool-loop
    agent: random
    at: 2m..40m
    with: { share: 33%, pace: sudden }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
