version: 1
description: The service behind a tool sends garbled replies.
faults:
  - fault: tool-failure
    agent: random
    at: 2m..40m
    with: { mode: malformed }
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
