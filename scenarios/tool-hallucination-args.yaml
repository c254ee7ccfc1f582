version: 1
description: The model gives a tool arguments that it does not take.
faults:
  - fault: tool-hallucination
    agent: random
    at: 2m..40m
    with: { mode: invented-args }
expect:
  detect_within: 11m
  recover_within: 16m
  false_alarms: 2
