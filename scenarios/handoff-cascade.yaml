version: 1
description: A wrong finding passes from agent to agent.
faults:
  - fault: handoff-cascade
    agent: random
    at: 2m..40m
expect:
  false_alarms: 2
