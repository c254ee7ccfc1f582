import { time } from "../../protocol/shared-schemas.js";
import type { Team } from "../agent/persistent-parts.js";
import { renewMessages, wasteTime } from "../agent/runtime.js";
import type { TaskStop } from "../tasks/task.js";
import { count, usd } from "./common/settings.js";
import { Spending } from "./common/spending.js";
import { defineDefence } from "./definition.js";

const POLL_S = 30;

/** All the processes of a fleet draw on one budget. */
const budgets = new WeakMap<Team, { window: number; spending: Spending }>();

export const fleetCaps = defineDefence({
  name: "fleet_caps",
  summary:
    "Stops every task, and starts none, once the fleet has used its `steps` or `usd` for the `window`. Both are per agent.",
  cost: "healthy agents stop with the rest.",
  settings: { steps: count.default(260), usd: usd.default(12), window: time(1).prefault("1h") },

  start({ runtime, agent: { team, world }, settings }) {
    function spending(): Spending {
      const window = Math.floor(world.scheduler.now / settings.window);
      let budget = budgets.get(team);
      if (budget?.window !== window) {
        budget = { window, spending: new Spending("fleet") };
        budgets.set(team, budget);
      }
      return budget.spending;
    }
    const agents = world.spec.agents.length;
    const stops = (): TaskStop | undefined => spending().checkCaps(settings.steps * agents, settings.usd * agents);

    return {
      afterTurn: () => spending().addTurn(runtime.session.lastTurn_usd),
      shouldStop: stops,
      *admit() {
        while (stops() !== undefined) {
          renewMessages(runtime);
          yield* wasteTime(runtime, POLL_S);
        }
        return true;
      },
    };
  },
});
