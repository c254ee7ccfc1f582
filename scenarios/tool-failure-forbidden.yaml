version: 1
description: The service behind a tool answers 403.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
    with: { mode: forbidden }
expect:
  false_alarms: 2
