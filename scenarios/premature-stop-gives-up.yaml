version: 1
description: An agent gives up every task at once.
faults:
  - fault: premature-stop
    agent: random
    at: 2m..40m
    with: { mode: gives-up }
expect:
  detect_within: 3m30s
  recover_within: 42m
  false_alarms: 2
