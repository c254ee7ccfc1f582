version: 1
description: Now and then the session forgets a constraint, and the check does not say which.
tags: [ hard ]
faults:
  - fault: context-rot
    agent: random
    at: 2m..40m
    with: { share: 33%, wording: vague, pace: intermittent }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
