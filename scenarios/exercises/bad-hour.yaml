version: 1
description: "A game day of an hour: five faults that overlap, among healthy agents that look ill."
briefing: >-
  It is release day. Main moves fast, builds are slow, and the agents think long about hard tasks, so some will look
  stuck and be fine. More than one thing may be wrong at once, even with one agent. Split the fleet between you, write
  down what you rule out, and withdraw a diagnosis when it holds no longer. Every needless alert or remedy counts as a
  false alarm.
hints:
  - Everyone falls behind main for a while. Whose count never comes down?
  - A server can say that it is connected and still never answer. How old is each agent's last step?
  - A compaction should free most of the context. Whose come faster and faster?
  - Not every refusal is logged. Who keeps trying other ways to do the same thing?
  - One ready pod does not mean that the rollout has finished.
duration: 60m
horizon: 45m
fleet:
  extends: standard
  description: The standard fleet, but busier, and with more healthy work that looks like a fault.
  tasks: { load: 90% }
  tools:
    mcp__github__search_code: { weight: 8 }
  look_alikes:
    planning: { chance: 0.8% }
    polling: { chance: 10% }
    stray_denial: { chance: 0.7% }
    provider_errors: { chance: 0.4% }
    large_merges: { every: 1h }
faults:
  - id: stale
    fault: stale-git
    at: 3m..8m
  - fault: mcp-drop
    agent: same
    after: { fault: stale, plus: 2m..4m }
    with: { mode: hang }
  - fault: context-bloat
    at: 10m..18m
  - fault: permission-denied
    at: 22m..28m
    with: { mode: silent }
  - fault: pvc-rollout-deadlock
    at: 26m..34m
