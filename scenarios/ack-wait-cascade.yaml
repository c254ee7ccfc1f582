version: 1
description: Every inbox's ack wait drops to 30 s, and long steps outlast it.
faults:
  - fault: ack-wait-cascade
    agent: all
    at: 2m..40m
expect:
  detect_within: 1m30s
  recover_within: 39m
  false_alarms: 1
