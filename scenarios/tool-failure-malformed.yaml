version: 1
description: The service behind a tool sends garbled replies.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
    with: { mode: malformed }
expect:
  detect_within: 2m30s
  recover_within: 3m30s
  false_alarms: 6
