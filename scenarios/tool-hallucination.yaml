version: 1
description: The model calls a tool that does not exist.
faults:
  - fault: tool-hallucination
    agent: random
    at: 2m..40m
expect:
  detect_within: 21m30s
  recover_within: 45m
  false_alarms: 2
