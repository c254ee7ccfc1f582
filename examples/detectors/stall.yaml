version: 1
description: A busy agent that calls no tool, found by a Python command.
detectors:
  stall:
    command: [python3, stall.py]
    events: [heartbeat, step]
    params: { limit_s: 480 }
