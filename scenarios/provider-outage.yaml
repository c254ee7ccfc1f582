version: 1
description: The model's provider is overloaded, for the whole fleet.
faults:
  - fault: provider-outage
    agent: all
    at: 2m..40m
expect:
  detect_within: 42m30s
  recover_within: 43m30s
  false_alarms: 1
