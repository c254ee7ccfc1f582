version: 1
description: An agent's login to the model's provider expires.
faults:
  - fault: provider-outage
    agent: random
    at: 2m..40m
    with: { mode: login-expired }
