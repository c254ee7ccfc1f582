version: 1
description: A tool that is built into the client never returns.
faults:
  - fault: tool-hang
    agent: random
    at: 2m..40m
expect:
  detect_within: 14m30s
  recover_within: 17m30s
  false_alarms: 2
