version: 1
description: The model uses the wrong one of two similar tools.
faults:
  - fault: tool-hallucination
    agent: random
    at: 2m..40m
    with: { mode: wrong-tool }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
