version: 1
description: The thresholds and the decision tree that a real fleet's operator has published.

params:
  context_percent: 90
  compactions: 5
  loop_ratio: 2000
  # The account gives no number for these two. 47 is from its example.
  behind: 47
  denials: 3
  # The tree is walked when a task passes its SLA deadline: here, for one status period from then.
  walk: 30s

rules:
  context-bloat:
    when: context_stats.context_usage_percent > context_percent and context_stats.compaction_count > compactions
  permission-denied:
    when: log.denials_5m >= denials and log.denial_age_s < 60
  stale-git:
    when: git.behind >= behind or task.repeated
  reasoning-loop:
    when: token_rate.ratio > loop_ratio
    for: 3m
  mcp-drop:
    when: mcp.disconnected > 0 and mcp.retry_count > 0

  tree-no-heartbeat:
    diagnosis: pod-crash
    when: task.overdue_s < walk and heartbeat.age_s > 30
  tree-no-tokens-server-down:
    diagnosis: mcp-drop
    when: task.overdue_s < walk and heartbeat.age_s <= 30 and token_rate.tokens_per_minute == 0 and mcp.disconnected > 0
  tree-no-tokens:
    diagnosis: consumer-starvation
    when: task.overdue_s < walk and heartbeat.age_s <= 30 and token_rate.tokens_per_minute == 0 and mcp.disconnected == 0
  tree-normal-rate-no-calls:
    diagnosis: reasoning-loop
    when: >-
      task.overdue_s < walk and heartbeat.age_s <= 30
      and token_rate.tokens_per_minute >= 1000 and token_rate.tokens_per_minute <= 2000
      and token_rate.tool_calls_per_minute == 0
  tree-normal-rate-wrong-output:
    diagnosis: stale-git
    when: >-
      task.overdue_s < walk and heartbeat.age_s <= 30
      and token_rate.tokens_per_minute >= 1000 and token_rate.tokens_per_minute <= 2000
      and token_rate.tool_calls_per_minute > 0 and task.setback_s < 30m
  tree-high-rate-full-context:
    diagnosis: context-bloat
    when: >-
      task.overdue_s < walk and heartbeat.age_s <= 30 and token_rate.tokens_per_minute > 3000
      and context_stats.context_usage_percent > context_percent
  tree-high-rate-denials:
    diagnosis: permission-denied
    when: >-
      task.overdue_s < walk and heartbeat.age_s <= 30 and token_rate.tokens_per_minute > 3000
      and context_stats.context_usage_percent <= context_percent and log.denials_5m > 0
  tree-high-rate:
    diagnosis: reasoning-loop
    when: >-
      task.overdue_s < walk and heartbeat.age_s <= 30 and token_rate.tokens_per_minute > 3000
      and context_stats.context_usage_percent <= context_percent and log.denials_5m == 0

runbook:
  context-bloat: [context_reset]
  permission-denied: [grant_permission, { after: 2m, action: reassign }]
  stale-git: [workspace_sync, { after: 0s, action: state_refresh }]
  reasoning-loop: [nudge, { after: 60s, action: context_reset }]
  mcp-drop: [mcp_restart]
  pod-crash: [restart]
  consumer-starvation: []   # the account names no remedy
