version: 1
description: The model gives a tool arguments that it does not take.
faults:
  - fault: tool-hallucination
    agent: random
    at: 2m..40m
    with: { mode: invented-args }
expect:
  detect_within: 6m30s
  recover_within: 7m30s
  false_alarms: 7
