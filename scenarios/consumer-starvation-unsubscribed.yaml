version: 1
description: An agent's subscription dies, and work waits.
duration: 150m # it starves only once it has run dry and the next task has come
faults:
  - fault: consumer-starvation
    agent: random
    at: 2m..40m
    with: { mode: unsubscribed }
expect:
  detect_within: 2m
  recover_within: 6m30s
  false_alarms: 4
