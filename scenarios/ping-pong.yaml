version: 1
description: Two agents hand one task back and forth.
duration: 90m # it waits until the agent has no backlog and another is idle
faults:
  - fault: ping-pong
    agent: random
    at: 2m..40m
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 3
