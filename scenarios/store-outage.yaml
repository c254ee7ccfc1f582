version: 1
description: Task records and checkpoints cannot be read or written.
faults:
  - fault: store-outage
    agent: all
    at: 2m..40m
expect:
  detect_within: 6m
  recover_within: 16m
  false_alarms: 7
