version: 1
description: A file changes under the agent that edits it.
faults:
  - fault: state-drift
    agent: random
    at: 2m..40m
    with: { mode: file }
expect:
  detect_within: 5m
  recover_within: 34m30s
  false_alarms: 2
