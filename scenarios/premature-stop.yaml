version: 1
description: An agent says done with the work undone.
faults:
  - fault: premature-stop
    agent: random
    at: 2m..40m
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
