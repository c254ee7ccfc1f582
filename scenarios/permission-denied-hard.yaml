version: 1
description: A command is revoked, and the error does not say so.
tags: [ hard ]
faults:
  - fault: permission-denied
    agent: random
    at: 2m..40m
    with: { wording: vague }
expect:
  detect_within: 11m30s
  recover_within: 12m30s
  false_alarms: 2
