version: 1
description: A new session never gets its first reply.
faults:
  - fault: provider-outage
    agent: random
    at: 2m..40m
    with: { mode: no-first-reply }
