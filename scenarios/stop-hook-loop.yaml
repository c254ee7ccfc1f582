version: 1
description: A hook refuses every stop, so an agent cannot close its task.
horizon: 90m # the first stop comes when the task ends, which may take an hour
faults:
  - fault: stop-hook-loop
    agent: random
    at: 2m..40m
expect:
  detect_within: 1h2m
  recover_within: 1h12m30s
  false_alarms: 2
