version: 1
description: A tool's schema changes under the agent that calls it.
faults:
  - fault: state-drift
    agent: random
    at: 2m..40m
    with: { mode: schema }
expect:
  detect_within: 6m
  recover_within: 6m30s
  false_alarms: 2
