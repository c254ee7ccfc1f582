version: 1
description: An agent's login to the model's provider expires.
faults:
  - fault: provider-outage
    agent: random
    at: 2m..40m
    with: { mode: login-expired }
expect:
  detect_within: 2m
  recover_within: 9m
  false_alarms: 2
