version: 1
description: Our best rules, from symptoms alone.

params:
  heartbeat_gone: 30s
  mcp_errors: 3           # in 5 minutes
  mcp_call_limit: 90s
  bloat_growth: 2000      # tokens a turn
  bloat_left: 50          # percent of the window, after a compaction
  quick_refills: 2
  denials: 5              # of one permission, in 5 minutes
  mixed_denials: 8        # of any
  errors_in_10: 8
  stale_commits: 5
  quiet_limit: 6m30s
  loop_tokens: 500        # a minute
  loop_repeats: 5
  short_ack_wait: 15m
  unschedulable_limit: 30s

rules:
  # A connection that drops for a moment comes back by itself. Errors cannot tell one server from the
  # wrapper round them all, so this rule names no server.
  mcp-errors:
    diagnosis: mcp-drop
    when: log.mcp_errors_5m >= mcp_errors and mcp.error_streak > 0
  mcp-disconnected:
    diagnosis: mcp-drop
    when: mcp.disconnected > 0 and heartbeat.age_s < heartbeat_gone
    for: 30s
    args: { server: mcp.suspect }
  mcp-hang:
    diagnosis: mcp-drop
    when: mcp.oldest_open_s > mcp_call_limit and heartbeat.age_s < heartbeat_gone
    args: { server: mcp.suspect }

  # One large result is normal, and so is a spell of reading. Growth in nearly all other turns is not,
  # and nor is a compaction that frees little or does not last.
  context-growth:
    diagnosis: context-bloat
    when: context.steady_growth > bloat_growth and heartbeat.status == "active"
  context-thrash:
    diagnosis: context-bloat
    when: context.after_compaction_percent > bloat_left and context_stats.compaction_count > 0
  context-refills:
    diagnosis: context-bloat
    when: context.quick_refills >= quick_refills and heartbeat.status == "active"

  # An agent that tries a few tools once each is finding out what it may do.
  denials:
    diagnosis: permission-denied
    when: (log.same_denials_5m >= denials or log.denials_5m >= mixed_denials) and log.denial_age_s < 30
  silent-denials:
    diagnosis: permission-denied
    when: calls.errors_in_10 >= errors_in_10 and calls.since_error_s < 30 and not calls.polling

  # Any agent is far behind after a large merge. Only a stale one stays there when it pulls.
  stale-git:
    when: git.behind_after_commit >= stale_commits

  reasoning-loop:
    when: calls.quiet_s > quiet_limit and token_rate.tokens_per_minute > loop_tokens and heartbeat.age_s < heartbeat_gone

  # An agent also repeats a call that is denied or whose server is down, and those have their own remedies.
  tool-loop:
    when: calls.repeats >= loop_repeats and not calls.polling and log.denials_5m == 0 and log.mcp_errors_5m == 0

  # A restart causes redeliveries too, but not under an ack wait that a long step can outlast.
  ack-wait-cascade:
    when: inbox.ack_wait_s < short_ack_wait and (inbox.num_redelivered > 0 or inbox.num_exhausted > 0 or task.repeated)

  pvc-rollout-deadlock:
    when: rollout.unschedulable_s > unschedulable_limit and rollout.updated < rollout.replicas

  pod-lost:
    diagnosis: pod-crash
    when: rollout.pod_lost_s < 10s
  heartbeat-gone:
    diagnosis: pod-crash
    when: heartbeat.age_s >= heartbeat_gone
