version: 1
description: A third of one tool's calls are refused, in words that name no cause.
tags: [ hard ]
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
    with: { mode: forbidden, share: 33%, wording: vague, pace: sudden }
expect:
  false_alarms: 2
