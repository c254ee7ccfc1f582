version: 1
description: A consumer's max_ack_pending is full, and work waits.
duration: 150m # it starves only once it has run dry and the next task has come
faults:
  - fault: consumer-starvation
    agent: random
    at: 2m..40m
expect:
  detect_within: 2m
  recover_within: 7m
  false_alarms: 4
