version: 1
description: The NATS server goes away for a few minutes, and comes back.
faults:
  - fault: broker-outage
    agent: all
    at: 2m..40m
expect:
  detect_within: 1m30s
  recover_within: 14m30s
  false_alarms: 1
