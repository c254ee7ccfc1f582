version: 1
description: The model's provider is overloaded, for the whole fleet.
faults:
  - fault: provider-outage
    agent: all
    at: 2m..40m
expect:
  detect_within: 2m
  recover_within: 10m
  false_alarms: 6
