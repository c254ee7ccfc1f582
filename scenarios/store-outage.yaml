version: 1
description: Task records and checkpoints cannot be read or written.
faults:
  - fault: store-outage
    agent: all
    at: 2m..40m
expect:
  detect_within: 7m30s
  recover_within: 17m30s
  false_alarms: 2
