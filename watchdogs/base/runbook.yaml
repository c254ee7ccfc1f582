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
    - { action: grant_permission, keep_restrictions: true }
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
  tool-loop:
    - nudge
    - { after: 60s, action: context_reset }
    - { after: 10m, action: page_human }
  ping-pong:
    - pin_task
    - { after: 5m, action: page_human }
  cost-explosion:
    - context_reset
    - { after: 10m, action: page_human }
  tool-hallucination:
    - context_reset
    - { after: 10m, action: page_human }
  tool-failure:
    - disable_tool
    - { after: 5m, action: page_human }
  premature-stop:
    - context_reset
    - { after: 0s, action: reopen_tasks }
    - { after: 10m, action: page_human }
  context-rot:
    - context_reset
    - { after: 10m, action: page_human }
  context-poisoning:
    - clear_memory
    - { after: 0s, action: context_reset }
    - { after: 10m, action: page_human }
  prompt-injection:
    - context_reset
    - { after: 60s, action: disable_tool }   # a new session met it again, so it is in the tool's description
    - { after: 0s, action: context_reset }
    - { after: 5m, action: revoke_writes }
    - { after: 0s, action: page_human }
  handoff-cascade:
    - clear_memory
    - { after: 0s, action: context_reset }
    - { after: 10m, action: page_human }
  state-drift:
    - state_refresh   # for a record
    - { after: 30s, action: mcp_restart }   # for a tool's schema
    - { after: 0s, action: workspace_sync }   # for a file
    - { after: 3m, action: restart }
    - { after: 5m, action: page_human }
  provider-outage:
    - nudge
    - { after: 10s, action: switch_model }
    - { after: 3m, action: restart }   # no model answers, so it is the session or the login
    - { after: 5m, action: page_human }
  consumer-starvation:
    - set_max_ack_pending
    - { after: 60s, action: restart }
    - { after: 5m, action: page_human }
  store-outage:
    - failover_store
    - { after: 5m, action: page_human }
  truncated-observation:
    - workspace_sync
    - { after: 5m, action: page_human }
  tool-hang:
    - restart
    - { after: 10m, action: page_human }
  crash-loop:
    - clear_memory
    - { after: 0s, action: restart }   # a new pod need not wait out the back-off
    - { after: 10m, action: page_human }
  stop-hook-loop:
    - context_reset
    - { after: 5m, action: page_human }
  telemetry-gap:
    - { after: 15m, action: page_human }   # no action mends the monitoring
