// What each command's help says beyond its options.
import { DEFAULT_ABLATED_FLEET, DEFAULT_ABLATION_SEEDS } from "../../study/defaults.js";

export interface Guide {
  notes?: string;
  /** Without the program's name. The first few also follow a mistake, so the plainest come first. */
  examples: string[];
  /** Pages under docs/, which an installed package has too. */
  pages: string[];
}

export const GUIDES: Record<string, Guide> = {
  "fleet-chaos": {
    notes: `
Each command has its own --help, with examples. init writes a scenario and a watchdog to start from.

Exit codes: 0 passed, 1 an expectation or the gate failed, 2 bad input, 3 could not run,
4 inconclusive, 130 interrupted.`,
    examples: [
      "list",
      "run mcp-drop",
      "init",
      "compare core --set watchdog.params.quiet_limit=5m",
      "gameday first-drill --wait",
    ],
    pages: ["commands.md"],
  },
  run: {
    notes: `
list has the built-ins' names, and show prints one with the values that --set can change.
For several scenarios or seeds, use measure.
Exit codes: 0 every expectation was met, 1 one was missed, 4 a fault was never injected.`,
    examples: [
      "run mcp-drop",
      "run ./scenario.yaml --watchdog ./watchdog.yaml",
      "run reasoning-loop --engine embedded --watchdog triage --seed 7",
      "run reasoning-loop --set watchdog.params.quiet_limit=5m",
      "run pvc-rollout-deadlock --cluster local",
    ],
    pages: ["scenarios.md", "watchdogs.md", "scoring.md"],
  },
  measure: {
    notes: `
core is healthy and the seven basic faults.
The exit code is 0 whatever the figures are, broken expectations included. compare is the gate.`,
    examples: ["measure core", "measure mcp-drop --watchdog ./mine.ts --seeds 1000", "measure --tag loop_stuck"],
    pages: ["studies.md", "scoring.md"],
  },
  compare: {
    notes: `
core is healthy and the seven basic faults. Verdicts, with their exit codes:
  0 pass          the seeds show that no figure is worse by more than its margin
  1 fail          they show that one is worse, and its estimate is past the margin
  4 inconclusive  they show neither: give more --seeds. A pass takes about 150 incidents

Margins, with their defaults:
  mttd_s, mttr_s              the larger of 10s and 10% of detection time, and of recovery time
  new_misses                  2% of incidents
  broken_trajectories         0.02 per run
  false_alarms_per_agent_day  0.5
  manual_takeovers            0.05 per run
  useful_work                 0.5% of agent time

--ablate runs the candidate fleet (default: ${DEFAULT_ABLATED_FLEET}) without each of its defences, on ${DEFAULT_ABLATION_SEEDS} seeds
unless given. With --baseline-fleet it also adds each defence alone to that fleet. It exits with 0.`,
    examples: [
      "compare core --baseline triage --candidate default",
      "compare core --candidate ./mine.yaml --margin mttr_s=30s --junit gate.xml",
      "compare reasoning-loop --baseline triage --set watchdog.params.loop_ratio=3000",
      "compare all --baseline-fleet fragile --candidate-fleet hardened",
      "compare core --ablate --baseline-fleet fragile",
    ],
    pages: ["gating.md", "watchdogs.md"],
  },
  sweep: {
    notes: `
A path with no dot is one of the watchdog's params. The best point is run again on fresh seeds.
Exit codes: 0 it is within the budget there, 1 it is not or there is none, 4 inconclusive.`,
    examples: [
      "sweep reasoning-loop --watchdog triage --param loop_ratio=1000..5000:1000",
      "sweep reasoning-loop --watchdog triage --param watchdog.rules.reasoning-loop.for=3m,6m,9m",
    ],
    pages: ["studies.md"],
  },
  merge: {
    notes: "The result and the exit code are those of the same command without --shard.",
    examples: ["measure core --shard 1/2 --out shards", "measure core --shard 2/2 --out shards", "merge shards"],
    pages: ["gating.md"],
  },
  replay: {
    notes: `
Only a run of the embedded engine can be repeated or forked: make one with run --engine embedded.
A moment is a duration since the start, such as 23m or 1390.5s, or a time as a run prints it, such as 23:10.`,
    examples: [
      "replay runs/latest",
      "replay runs/latest --from 23m --watchdog triage",
      "replay runs/latest --agent cto",
      "replay runs/latest --from 23m --forks 100 --set scenario.faults.0=null",
      "replay runs/latest --save-scenario regression.yaml",
    ],
    pages: ["replay.md"],
  },
  scan: {
    notes: "Alerts do not change the exit code: nothing says that they are false.",
    examples: [
      "scan ~/.claude/projects",
      "scan ~/.claude/projects --watchdog ./mine.yaml --baseline default",
      "scan steps.jsonl --baseline default --set watchdog.params.quiet_limit=4m",
    ],
    pages: ["transcripts.md"],
  },
  calibrate: {
    examples: ["calibrate ~/.claude/projects --out ours.yaml", "measure core --fleet ours.yaml"],
    pages: ["transcripts.md", "fleets.md"],
  },
  gameday: {
    notes: `
It needs a nats-server on the PATH, or --nats. It prints a link for you and one for the responders,
who work in a browser or with inspect and act. list exercises has the ready ones.`,
    examples: [
      "gameday first-drill --wait",
      "gameday --incidents 3 --duration 30m",
      "gameday bad-hour --cluster local --listen 0.0.0.0",
    ],
    pages: ["gameday.md"],
  },
  inspect: {
    notes: "A ! marks a reading that is worth a look. To respond, use act.",
    examples: ["inspect", "inspect cto", "inspect --join 'http://host:4000/?token=TOKEN'"],
    pages: ["gameday.md"],
  },
  act: {
    notes: `
list faults has the diagnoses, and list actions the remedies. On a healthy agent, either is a false alarm.`,
    examples: [
      "act cto diagnose mcp-drop github keeps resetting",
      "act cto mcp_restart server=github",
      'act all note "Nobody else is behind main"',
      "act cto withdraw mcp-drop",
      "act cto,devops set_ack_wait ack_wait=30m",
    ],
    pages: ["gameday.md"],
  },
  report: {
    notes: "runs/latest is the folder that was made last under runs/, by any command.",
    examples: ["report runs/latest"],
    pages: ["reports.md"],
  },
  list: {
    notes: "Faults go in a scenario, signals in a watchdog's rules, and actions in its runbook.",
    examples: ["list", "list faults", "show mcp-drop", "list --tag loop_stuck"],
    pages: ["faults.md", "watchdogs.md", "telemetry.md"],
  },
  show: {
    notes: `
A scenario comes with the options of its faults, and every fault has a scenario of its name.
runbook is the one that lies under every watchdog.`,
    examples: ["show mcp-drop", "show default", "show stale-git > mine.yaml", "show runbook"],
    pages: ["scenarios.md", "faults.md", "watchdogs.md", "fleets.md"],
  },
  validate: {
    notes: `
It tells a file's kind by its keys, and gives every problem with its line. A detector's code is not loaded.
Exit codes: 0 all are valid, 2 one is not.`,
    examples: ["validate scenario.yaml watchdog.yaml"],
    pages: ["scenarios.md", "watchdogs.md", "fleets.md"],
  },
  init: {
    notes: "It writes scenario.yaml, watchdog.yaml and .github/workflows/fleet-chaos.yml, and overwrites nothing.",
    examples: ["init", "run scenario.yaml --watchdog watchdog.yaml"],
    pages: ["scenarios.md", "watchdogs.md", "gating.md"],
  },
  clean: {
    notes: "It touches only what fleet-chaos noted as its own, and leaves results and running commands alone.",
    examples: ["clean", "clean --nats nats://staging:4222 --nats-creds ./user.creds"],
    pages: ["reports.md"],
  },
  cluster: {
    notes: "It needs kind and Docker. Without it, each run with --cluster kind makes a cluster and deletes it.",
    examples: ["cluster up", "run pvc-rollout-deadlock --cluster kind", "cluster down"],
    pages: ["engines.md"],
  },
};
