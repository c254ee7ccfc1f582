version: 1
description: The service behind a tool answers 403.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
    with: { mode: forbidden }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
