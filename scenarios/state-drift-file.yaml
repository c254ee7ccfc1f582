version: 1
description: A file changes under the agent that edits it.
faults:
  - fault: state-drift
    agent: random
    at: 2m..40m
    with: { mode: file }
expect:
  detect_within: 3m30s
  recover_within: 6m
  false_alarms: 7
