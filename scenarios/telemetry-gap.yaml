version: 1
description: An agent's telemetry is lost for 10 minutes, and meanwhile its session falls into a loop.
faults:
  - fault: telemetry-gap
    agent: random
    at: 2m..40m
    lasts: 10m
  - fault: tool-loop
    agent: same
    after: { fault: telemetry-gap, plus: 0s..2m }
expect:
  false_alarms: 2
