version: 1
description: Task records and checkpoints cannot be read or written.
faults:
  - fault: store-outage
    agent: all
    at: 2m..40m
expect:
  false_alarms: 2
