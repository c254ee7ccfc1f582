import type { Random } from "../../sim/random.js";
import type { Agent } from "../../fleet/agent/agent.js";
import type { Call } from "../../fleet/tools/call.js";
import { withFile } from "../../fleet/model/task-brief.js";
import type { Task } from "../../fleet/tasks/task.js";

/** A call of the agent's own that changes nothing: it reads, searches or runs one of the task's commands. */
export function drawReadOnlyCall({ toolbox, permissions }: Agent, task: Task, random: Random): Call {
  const file = random.pick(task.files);
  const tool = toolbox.draw(random);
  const command = toolbox.command(withFile(random.pick(task.role.commands), file), random);
  if (tool.kind === "shell" && permissions.refusal(command.permission, task.id) === undefined) return command;
  return toolbox.use(tool.kind === "search" && tool.server === undefined ? tool : toolbox.reader, file, random);
}

/** A change to a file that does the task no good. */
export function needlessWrite({ toolbox }: Agent, file: string, random: Random): Call {
  const editors = toolbox.tools.filter(({ kind, server }) => kind === "edit" && server === undefined);
  const call =
    editors.length > 0 ? toolbox.use(random.pick(editors), file, random) : toolbox.command(`tee ${file}`, random);
  return { ...call, purpose: "write" };
}
