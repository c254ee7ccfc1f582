version: 1
description: A third of the fleet's requests to the model fail, on and off.
tags: [ hard ]
faults:
  - fault: provider-outage
    agent: all
    at: 2m..40m
    with: { share: 33%, wording: vague, pace: intermittent }
expect:
  false_alarms: 1
