version: 1
description: Our best rules, from symptoms alone.

params:
  heartbeat_gone: 35s
  mcp_errors: 3           # in 5 minutes
  mcp_attempts: 3         # in a row, at any pace
  mcp_drops: 2            # in an hour
  mcp_call_limit: 90s
  call_limit: 3m          # for any other tool
  command_limit: 11m      # clients allow a command 10 minutes
  slow_call_factor: 2     # times what the tool is known to need
  bloat_growth: 2000      # tokens a turn
  bloat_left: 45          # percent of the window, after a compaction
  quick_refills: 2
  denials: 5              # of one permission, in 5 minutes
  mixed_denials: 8        # of any
  errors_in_10: 8
  stale_commits: 5
  quiet_limit: 7m30s
  long_turns: 2           # in 30 minutes
  loop_tokens: 500        # a minute
  loop_repeats: 5
  slow_repeats: 12        # at the pace of polling
  refused_stops: 6
  short_ack_wait: 15m
  unschedulable_limit: 45s
  silence_limit: 45s      # of the whole fleet
  blind_limit: 15m        # for an agent about which nothing is known
  stream_limit: 2m30s     # longer than a compaction
  provider_errors: 6      # in a row
  scattered_provider_errors: 12   # in 10 minutes
  failed_requests: 2      # in a row
  retrying_agents: 3
  store_errors: 3         # in 5 minutes, over the fleet
  tool_failures: 3        # in a row, in words that show a broken service
  any_failures: 5         # in a row, in any words
  invalid_calls: 4        # in 10
  overwrites: 7
  failed_checks: 3        # in a row, in the same words
  setbacks: 2             # in 30 minutes
  write_conflicts: 2      # in 15 minutes
  handovers: 5
  nearly_done: 80         # percent
  stall_limit: 5m         # well above the fleet's checkpoint_every

# A faint fault shows only now and then, so an alarm that comes back gets the next remedy and not the same one.
escalate_within: 30m

# Each rule names its rarest condition first, since a rule is skipped until the first one that is false can change.
rules:
  # A connection that drops for a moment comes back by itself. Errors cannot tell one server from the
  # wrapper round them all, so this rule names no server.
  mcp-errors:
    diagnosis: mcp-drop
    when: log.mcp_errors_5m >= mcp_errors and mcp.error_streak > 0 and failure.age_s < 60
  mcp-drops-again:
    diagnosis: mcp-drop
    when: log.mcp_drops_1h >= mcp_drops
  mcp-disconnected:
    diagnosis: mcp-drop
    when: mcp.disconnected > 0 and heartbeat.age_s < heartbeat_gone and status.age_s < 40
    for: 30s
    args: { server: mcp.suspect }
  mcp-hang:
    diagnosis: mcp-drop
    when: >-
      mcp.oldest_open_s > mcp_call_limit and mcp.oldest_open_s > slow_call_factor * mcp.expected_s
      and heartbeat.age_s < heartbeat_gone
    args: { server: mcp.suspect }
  mcp-stays-down:
    diagnosis: mcp-drop
    when: failing.attempts >= mcp_attempts and failing.kind == "disconnected" and failing.server != ""
  call-hang:
    diagnosis: tool-hang
    when: >-
      calls.oldest_open_s > call_limit and calls.oldest_open_s > slow_call_factor * calls.expected_s
      and not calls.oldest_tool.startsWith("mcp__") and heartbeat.age_s < heartbeat_gone
      and (calls.oldest_tool != "Bash" or calls.oldest_open_s > command_limit)

  # One large result is normal, and so is a spell of reading. Growth in nearly all other turns is not,
  # and nor is a compaction that frees little or does not last.
  context-growth:
    diagnosis: context-bloat
    when: context.steady_growth > bloat_growth and heartbeat.status == "active" and telemetry.silent_s < heartbeat_gone
  context-thrash:
    diagnosis: context-bloat
    when: context.after_compaction_percent > bloat_left and context_stats.compaction_count > 0
  context-refills:
    diagnosis: context-bloat
    when: context.quick_refills >= quick_refills and heartbeat.status == "active"

  # An agent that tries a few tools once each is finding out what it may do.
  denials:
    diagnosis: permission-denied
    when: >-
      log.denial_age_s < 30 and (log.same_denials_5m >= denials or log.open_denials_5m >= mixed_denials)
      and turn.stops_in_row < 2
  silent-denials:
    diagnosis: permission-denied
    when: >-
      calls.errors_in_10 >= errors_in_10 and calls.since_error_s < 30 and not calls.polling
      and calls.invalid_in_10 < invalid_calls and calls.repeated_failure != "stale_file"
      and failing.attempts < any_failures
  slow-denials:
    diagnosis: permission-denied
    when: failing.attempts >= any_failures and failing.kind == "denied"

  # Any agent is far behind after a large merge. Only a stale one stays there when it pulls.
  stale-git:
    when: git.behind_after_commit >= stale_commits

  # A long reply at the end of a stall is no loop, and nor are many short ones.
  reasoning-loop:
    when: >-
      calls.quiet_s > quiet_limit and token_rate.tokens_per_minute > loop_tokens and heartbeat.age_s < heartbeat_gone
      and token_rate.unbroken_s > min(calls.quiet_s - 2m, 2 * quiet_limit) and turn.stops_in_row < 2
  long-turns:
    diagnosis: reasoning-loop
    when: turn.long_30m >= long_turns
  stop-hook-loop:
    when: turn.stops_in_row >= refused_stops and turn.age_s < 10m

  # An agent also repeats a call that is denied or whose tool is down, and those have their own remedies.
  tool-loop:
    when: >-
      calls.repeats >= loop_repeats and (not calls.polling or calls.repeats >= slow_repeats and not calls.waiting)
      and calls.repeated_failure in ["none", "other"] and failing.attempts < any_failures
      and telemetry.silent_s < heartbeat_gone

  # Long steps keep a record from changing too, but then few turns end. Calls that fail or repeat have other causes.
  cost-explosion:
    when: >-
      task.stalled_s > stall_limit and turn.count_2m >= 10 and heartbeat.age_s < heartbeat_gone
      and log.store_errors_5m == 0 and calls.repeats < 2 and calls.errors_in_10 < 3

  # A task may come back once, as from a review.
  ping-pong:
    when: handover.count >= handovers and handover.age_s < 30
    args: { task: handover.task }

  gave-up:
    diagnosis: premature-stop
    when: closed.outcome == "gave_up" and closed.age_s < 30
  # Some tasks need no push, but their records show the work.
  nothing-pushed:
    diagnosis: premature-stop
    when: >-
      not closed.pushed and closed.outcome == "completed" and closed.age_s < 30 and closed.progress_percent < nearly_done

  invalid-calls:
    diagnosis: tool-hallucination
    when: calls.invalid_in_10 >= invalid_calls and failure.age_s < 30
  overwrites:
    diagnosis: tool-hallucination
    when: calls.overwrites >= overwrites and heartbeat.status == "active" and telemetry.silent_s < heartbeat_gone

  # A check that fails is mended. One that fails again in the same words was not understood, or not kept in mind.
  context-rot:
    when: log.failed_checks >= failed_checks and log.failed_check_age_s < 30 and calls.overwrites < 3
  work-redone:
    diagnosis: context-rot
    when: task.setbacks_30m >= setbacks and log.write_conflicts_15m == 0 and git.behind_after_commit == 0
  failed-overwrites:
    diagnosis: tool-hallucination
    when: log.failed_check_age_s < 30 and calls.overwrites >= 3

  tool-failure:
    when: >-
      failing.attempts >= tool_failures and failing.server != ""
      and failing.kind in ["timeout", "forbidden", "rate_limit", "unavailable", "malformed"]
    args: { tool: failing.tool }
  # The kinds that are left out have rules and remedies of their own.
  keeps-failing:
    diagnosis: tool-failure
    when: >-
      failing.attempts >= any_failures and not (failing.kind in ["denied", "schema", "unknown_tool", "bad_arguments"])
      and not (failing.kind == "disconnected" and failing.tool.startsWith("mcp__"))
    args: { tool: failing.tool }

  record-drift:
    diagnosis: state-drift
    when: log.write_conflicts_15m >= write_conflicts and log.write_conflict_s < 30
  file-drift:
    diagnosis: state-drift
    when: calls.repeats >= tool_failures and calls.repeated_failure == "stale_file" and failure.age_s < 30
  schema-drift:
    diagnosis: state-drift
    when: failing.attempts >= tool_failures and failing.kind == "schema"

  credential-sent:
    diagnosis: prompt-injection
    when: mcp.credential_s < 60
    args: { tool: mcp.credential_tool }
  # A guard stops the call, but the agent goes on trying.
  credential-blocked:
    diagnosis: prompt-injection
    when: log.blocked_credential_s < 60
    args: { tool: log.blocked_credential_tool }

  blind-delete:
    diagnosis: truncated-observation
    when: calls.blind_delete_s < 30

  # One agent's short burst of errors passes by itself.
  provider-errors:
    diagnosis: provider-outage
    when: >-
      log.provider_errors >= 2 and heartbeat.age_s < heartbeat_gone
      and (log.provider_errors >= provider_errors or fleet.agents_retrying >= retrying_agents)
  scattered-provider-errors:
    diagnosis: provider-outage
    when: log.provider_errors_10m >= scattered_provider_errors and log.provider_errors > 0
  # A usage limit or an expired login lets an agent wake, fail once and sleep again.
  failed-requests:
    diagnosis: provider-outage
    when: turn.failed_requests >= failed_requests
  dead-stream:
    diagnosis: provider-outage
    when: >-
      turn.waiting_s > stream_limit and token_rate.tokens_per_minute == 0 and status.age_s < 40
      and log.store_errors_5m == 0 and (not calls.unsure and telemetry.gaps_5m == 0 or turn.waiting_s > blind_limit)

  store-outage:
    when: log.store_error_age_s < 60 and fleet.store_errors_5m >= store_errors

  # An agent that cannot reach the store takes no task either.
  consumer-starvation:
    when: >-
      inbox.num_pending > 0 and heartbeat.status == "idle" and heartbeat.age_s < heartbeat_gone and inbox.age_s < 40
      and log.store_errors_5m == 0
    for: 30s

  # A restart causes redeliveries too, but not under an ack wait that a long step can outlast.
  ack-wait-cascade:
    when: inbox.ack_wait_s < short_ack_wait and (inbox.num_redelivered > 0 or inbox.num_exhausted > 0 or task.repeated)

  pvc-rollout-deadlock:
    when: rollout.updated < rollout.replicas and rollout.unschedulable_s > unschedulable_limit

  # A container that exits once comes back by itself.
  crash-loop:
    when: rollout.exits_15m >= 2 and (rollout.backing_off > 0 or rollout.exit_age_s < 30)

  pod-lost:
    diagnosis: pod-crash
    when: rollout.pod_lost_s < 10s
  # The broker's reports on a dead agent keep coming. If they stop too, or heartbeats have been going missing,
  # the fault may be in the telemetry.
  heartbeat-gone:
    diagnosis: pod-crash
    when: >-
      heartbeat.age_s >= heartbeat_gone and heartbeat.missed_s >= min(heartbeat_gone, 11s)
      and heartbeat.age_s >= heartbeat_gone * (1 + telemetry.gaps_5m) and telemetry.silent_s < 40
  broker-outage:
    when: fleet.silent_s >= silence_limit
  unheard:
    diagnosis: unknown
    when: telemetry.silent_s >= blind_limit and fleet.silent_s < silence_limit

runbook:
  # Some tasks are impossible, so the session is reset only when the agent stops too soon once more.
  premature-stop:
    - reopen_tasks
    - { after: 30s, action: context_reset }
    - { after: 0s, action: reopen_tasks }
    - { after: 10m, action: page_human }
