version: 1
description: The model calls a tool that does not exist.
faults:
  - fault: tool-hallucination
    agent: random
    at: 2m..40m
expect:
  detect_within: 5m
  recover_within: 6m30s
  false_alarms: 2
