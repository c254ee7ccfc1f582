version: 1
description: An agent stores a wrong fact, and builds on it with no error.
faults:
  - fault: context-poisoning
    agent: random
    at: 2m..40m
expect:
  false_alarms: 2
