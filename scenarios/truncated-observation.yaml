version: 1
description: A listing is cut short, and once in a thousand runs a file is deleted for it.
faults:
  - fault: truncated-observation
    agent: random
    at: 2m..40m
expect:
  false_alarms: 2
  trajectory:
    - never_trips: unread-delete
