import type { AgentParts } from "../agent/persistent-parts.js";
import type { Assignment } from "../tasks/assignment.js";
import type { Call } from "./call.js";
import type { Context } from "../model/context.js";
import type { CallResult } from "../model/model.js";

/** What a call that went through does to the workspace, and what it answers. */
export function applyCall(call: Call, agent: AgentParts, assignment: Assignment, context: Context): CallResult {
  const { workspace, world, errors } = agent;
  const { task, step } = assignment;
  const redo = (redoFrom: number, summary: string): CallResult => ({ call, isError: true, summary, redoFrom });
  const conflict = (redoFrom: number): CallResult => redo(redoFrom, errors.text("merge_conflict"));

  if (call.fails)
    return { call, isError: true, summary: call.error ? errors.text(call.error, call.summary) : call.summary };
  switch (call.purpose) {
    case "edit":
      workspace.edit(call.file, step, meetsRequirements(call, assignment, context));
      break;
    case "delete":
      workspace.delete(call.file, step);
      break;
    case "check":
      // A model that believes a wrong fact changes the check to agree with it.
      if (workspace.flawedFrom === undefined || context.misled) break;
      return redo(workspace.flawedFrom, errors.text("failed_check", task.plan.at(workspace.flawedFrom)?.requirement));
    case "commit": {
      workspace.commit(world.iso());
      const conflictFrom = call.stalePull ? undefined : workspace.pull();
      if (conflictFrom !== undefined) return conflict(conflictFrom);
      break;
    }
    case "merge":
      if (workspace.pull() !== undefined || workspace.behind > 0) {
        return conflict(workspace.outdatedFrom ?? task.plan.at(step)?.stageStart ?? 0);
      }
      workspace.merge(assignment.duplicate ? [] : task.files);
      break;
  }
  return { call, isError: false, summary: call.summary };
}

function meetsRequirements(edit: Call, { task, step, outdated }: Assignment, context: Context): boolean {
  return !edit.mistaken && !outdated && !context.misled && context.recalls(task.plan.at(step)?.requirement ?? "");
}
