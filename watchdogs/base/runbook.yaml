# Lies under every watchdog. A step's `after` counts from the step before, and it is taken only if the alarm holds.
version: 1
runbook:
  mcp-drop:
    - mcp_restart
    - { after: 90s, action: restart }
    - { after: 5m, action: page_human }
  context-bloat:
    - context_reset
    - { after: 3m, action: restart }
    - { after: 5m, action: page_human }
  permission-denied:
    - grant_permission
    - { after: 2m, action: reassign }
    - { after: 5m, action: page_human }
  stale-git:
    - workspace_sync
    - { after: 5m, action: page_human }
  reasoning-loop:
    - nudge
    - { after: 60s, action: context_reset }
    - { after: 10m, action: page_human }
  ack-wait-cascade:
    - set_ack_wait
    - { after: 0s, action: state_refresh }
    - { after: 5m, action: page_human }
  pvc-rollout-deadlock:
    - set_strategy
    - { after: 5m, action: page_human }
  pod-crash:
    - { after: 20s, action: restart }   # a pod that is being replaced needs no help
    - { after: 5m, action: page_human }
  broker-outage:
    - { after: 10m, action: page_human }   # no action reaches the server, and most outages end sooner
