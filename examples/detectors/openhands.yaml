version: 1
description: OpenHands' loop rule, as we read it. The remedies are ours.
detectors:
  openhands:
    module: ./openhands.ts
    events: [heartbeat, step]
    params: { failures: 3 }
runbook:
  tool-loop:
    - nudge
    - { after: 60s, action: context_reset }
