version: 1
description: Gemini CLI's loop rule, as we read it. The remedies are ours.
detectors:
  gemini-cli:
    module: ./gemini-cli.ts
    events: [heartbeat, step]
runbook:
  tool-loop:
    - nudge
    - { after: 60s, action: context_reset }
