import type { DefenceSettings } from "../../protocol/inputs.js";
import type { Bench } from "../agent/runtime.js";
import type { Arm } from "./common/define.js";
import type { Defence } from "./defence.js";
import { admissionGate } from "./admission-gate.js";
import { checkedHandoffs } from "./checked-handoffs.js";
import { completionChecks } from "./completion-checks.js";
import { distrustToolText } from "./distrust-tool-text.js";
import { fleetCaps } from "./fleet-caps.js";
import { identicalCallBreaker } from "./identical-call-breaker.js";
import { mcpSupervisor } from "./mcp-supervisor.js";
import { memorySnapshots } from "./memory-snapshots.js";
import { pinnedGoals } from "./pinned-goals.js";
import { renewOnTimer } from "./renew-on-timer.js";
import { retries } from "./retries.js";
import { schemaValidation } from "./schema-validation.js";
import { skipFinishedTasks } from "./skip-finished-tasks.js";
import { taskCaps } from "./task-caps.js";
import { tripwires } from "./tripwires.js";
import { truncateToolOutput } from "./truncate-tool-output.js";
import { wipCommits } from "./wip-commits.js";

/** Checkpoints are part of how a task is held, in `checkpoints.ts`. */
type Name = Exclude<keyof DefenceSettings, "checkpoints">;

/** In the order in which they are asked. */
const catalogue: { [N in Name]: Arm<N> } = {
  renew_on_timer: renewOnTimer,
  skip_finished_tasks: skipFinishedTasks,
  mcp_supervisor: mcpSupervisor,
  wip_commits: wipCommits,
  memory_snapshots: memorySnapshots,
  admission_gate: admissionGate,
  task_caps: taskCaps,
  fleet_caps: fleetCaps,
  identical_call_breaker: identicalCallBreaker,
  schema_validation: schemaValidation,
  retries,
  truncate_tool_output: truncateToolOutput,
  pinned_goals: pinnedGoals,
  completion_checks: completionChecks,
  checked_handoffs: checkedHandoffs,
  distrust_tool_text: distrustToolText,
  tripwires,
};

export function armDefences(bench: Bench): Defence[] {
  const { agent, session } = bench;
  const { defences } = agent.world.spec;
  const arm = <N extends Name>(name: N): Defence =>
    catalogue[name]({
      bench,
      agent,
      settings: defences[name],
      chance: agent.world.chance(agent.name, `${name} ${session.id}`),
    });
  return (Object.keys(catalogue) as Name[]).filter((name) => defences[name].enabled).map(arm);
}
