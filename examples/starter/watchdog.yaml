# What you are testing: here the built-in watchdog, with less patience for a hung MCP call.
version: 1
extends: default

params:
  mcp_call_limit: 60s

rules:                    # this one replaces the built-in rule of the same name
  mcp-hang:
    diagnosis: mcp-drop
    when: mcp.oldest_open_s > mcp_call_limit and heartbeat.age_s < 30
    args: { server: mcp.suspect }

# Your own code, as a module or as a command in any language:
# detectors:
#   mine: { module: ./mine.ts, params: { limit: 5 } }
#   theirs: { command: [python3, detect.py], events: [step, status] }

runbook:                  # each step is taken only if the alarm still holds
  mcp-drop:
    - mcp_restart
    - { after: 90s, action: restart }
    - { after: 5m, action: page_human }
