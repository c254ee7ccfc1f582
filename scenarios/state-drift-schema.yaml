version: 1
description: A tool's schema changes under the agent that calls it.
faults:
  - fault: state-drift
    agent: random
    at: 2m..40m
    with: { mode: schema }
expect:
  detect_within: 2m30s
  recover_within: 5m
  false_alarms: 6
