import type { Assignment } from "../tasks/assignment.js";
import type { Arm } from "./common/define.js";
import { Spending } from "./common/spending.js";

export const taskCaps: Arm<"task_caps"> = ({ bench, settings }) => {
  let attempt: { assignment: Assignment; spending: Spending } | undefined;
  const spendingOn = (assignment: Assignment): Spending => {
    if (attempt?.assignment !== assignment) attempt = { assignment, spending: new Spending("task") };
    return attempt.spending;
  };
  return {
    afterTurn: (_turn, _results, assignment) => spendingOn(assignment).addTurn(bench.session.lastTurn_usd),
    stops: (assignment) => spendingOn(assignment).over(settings.steps, settings.usd),
  };
};
