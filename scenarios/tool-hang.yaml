version: 1
description: A tool that is built into the client never returns.
faults:
  - fault: tool-hang
    agent: random
    at: 2m..40m
