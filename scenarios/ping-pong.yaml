version: 1
description: Two agents hand one task back and forth.
faults:
  - fault: ping-pong
    agent: random
    at: 2m..40m
expect:
  false_alarms: 2
