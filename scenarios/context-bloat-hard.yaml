version: 1
description: A block in the context creeps up to 800 tokens a turn.
tags: [ hard ]
faults:
  - fault: context-bloat
    agent: random
    at: 2m..40m
    with: { tokens_per_turn: 800, pace: creeping }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
