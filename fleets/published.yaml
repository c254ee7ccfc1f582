version: 1
description: The defences that the imitated fleet's operator has published.
extends: standard
defences:
  checkpoints: true
  wip_commits: true
  memory_snapshots: true
  mcp_supervisor: true
  admission_gate: true
