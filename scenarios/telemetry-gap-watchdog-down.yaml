version: 1
description: The watchdog is down for 10 minutes, and meanwhile a session falls into a loop.
faults:
  - fault: telemetry-gap
    agent: random
    at: 2m..40m
    lasts: 10m
    with: { mode: watchdog-down }
  - fault: tool-loop
    agent: same
    after: { fault: telemetry-gap, plus: 0s..2m }
expect:
  false_alarms: 2
