version: 1
description: Every defence.
extends: published
rollout:
  strategy: Recreate
defences:
  renew_on_timer: true
  skip_finished_tasks: true
  task_caps: true
  fleet_caps: true
  identical_call_breaker: true
  retries: true
  schema_validation: true
  truncate_tool_output: true
  pinned_goals: true
  completion_checks: true
  checked_handoffs: true
  distrust_tool_text: true
  tripwires: true
