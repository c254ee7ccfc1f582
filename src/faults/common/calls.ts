import type { Chance } from "../../sim/random.js";
import type { Agent } from "../../fleet/agent/agent.js";
import type { Call } from "../../fleet/tools/call.js";
import { withFile } from "../../fleet/model/plan.js";
import type { Task } from "../../fleet/tasks/task.js";

/** A call of the agent's own that changes nothing: it reads, searches or runs one of the task's commands. */
export function drawLook({ team: { toolbox }, permissions }: Agent, task: Task, chance: Chance): Call {
  const file = chance.pick(task.files);
  const tool = toolbox.draw(chance);
  const command = toolbox.command(withFile(chance.pick(task.role.commands), file), chance);
  if (tool.kind === "shell" && permissions.refusal(command.permission, task.id) === undefined) return command;
  return toolbox.use(tool.kind === "search" && tool.server === undefined ? tool : toolbox.reader, file, chance);
}

/** A change to a file that does the task no good. */
export function needlessWrite({ team: { toolbox } }: Agent, file: string, chance: Chance): Call {
  const editors = toolbox.tools.filter(({ kind, server }) => kind === "edit" && server === undefined);
  const call =
    editors.length > 0 ? toolbox.use(chance.pick(editors), file, chance) : toolbox.command(`tee ${file}`, chance);
  return { ...call, purpose: "write" };
}
