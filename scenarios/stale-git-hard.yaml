version: 1
description: A workspace stops following main, which moves on by only two commits.
tags: [ hard ]
faults:
  - fault: stale-git
    agent: random
    at: 2m..40m
    with: { commits: 2, wording: vague }
expect:
  detect_within: 37m
  recover_within: 37m30s
  false_alarms: 2
