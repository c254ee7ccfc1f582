version: 1
description: The model's provider is overloaded, for the whole fleet.
faults:
  - fault: provider-outage
    agent: all
    at: 2m..40m
expect:
  false_alarms: 2
