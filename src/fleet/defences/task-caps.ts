import type { Assignment } from "../tasks/assignment.js";
import { count, usd } from "./common/settings.js";
import { Spending } from "./common/spending.js";
import { defineDefence } from "./definition.js";

export const taskCaps = defineDefence({
  name: "task_caps",
  summary: "Stops an attempt at a task after so many `steps` or `usd`.",
  cost: "one or two healthy tasks in a hundred are stopped too.",
  settings: { steps: count.default(300), usd: usd.default(14) },

  start({ runtime, settings }) {
    let attempt: { assignment: Assignment; spending: Spending } | undefined;
    const spendingOn = (assignment: Assignment): Spending => {
      if (attempt?.assignment !== assignment) attempt = { assignment, spending: new Spending("task") };
      return attempt.spending;
    };
    return {
      afterTurn: (_turn, _results, assignment) => spendingOn(assignment).addTurn(runtime.session.lastTurn_usd),
      shouldStop: (assignment) => spendingOn(assignment).checkCaps(settings.steps, settings.usd),
    };
  },
});
