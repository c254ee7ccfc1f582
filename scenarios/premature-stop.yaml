version: 1
description: An agent says done with the work undone.
faults:
  - fault: premature-stop
    agent: random
    at: 2m..40m
expect:
  detect_within: 1m30s
  recover_within: 3m30s
  false_alarms: 7
