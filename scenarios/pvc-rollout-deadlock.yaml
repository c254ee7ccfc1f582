version: 1
description: A new version's pod waits for ever for the volume that the old pod holds.
faults:
  - fault: pvc-rollout-deadlock
    agent: random
    at: 2m..40m
expect:
  detect_within: 1m30s
  recover_within: 5m
  false_alarms: 2
