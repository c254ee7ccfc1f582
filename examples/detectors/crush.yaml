version: 1
description: Crush's loop rule, as we read it. The remedies are ours.
detectors:
  crush:
    module: ./crush.ts
    events: [heartbeat, step]
runbook:
  tool-loop:
    - nudge
    - { after: 60s, action: context_reset }
