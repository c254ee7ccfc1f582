version: 1
description: The service behind a tool answers 403.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
    with: { mode: forbidden }
expect:
  detect_within: 2m30s
  recover_within: 3m30s
  false_alarms: 6
