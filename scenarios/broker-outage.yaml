version: 1
description: The NATS server goes away for a few minutes, and comes back.
faults:
  - fault: broker-outage
    agent: all
    at: 2m..40m
expect:
  detect_within: 1m
  recover_within: 15m
  false_alarms: 2
