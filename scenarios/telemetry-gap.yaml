version: 1
description: An agent falls into a loop, and for 10 minutes its telemetry is lost.
faults:
  - fault: tool-loop
    agent: random
    at: 2m..40m
  - fault: telemetry-gap
    agent: same
    after: tool-loop
    lasts: 10m
expect:
  detect_within: 45m
  recover_within: 45m
  false_alarms: 2
