import type { Team } from "../agent/parts.js";
import { renew, waste } from "../agent/runtime.js";
import type { Stop } from "../tasks/task.js";
import type { Arm } from "./common/define.js";
import { Spending } from "./common/spending.js";

const POLL_S = 30;

/** All the processes of a fleet draw on one budget. */
const budgets = new WeakMap<Team, { window: number; spending: Spending }>();

export const fleetCaps: Arm<"fleet_caps"> = ({ bench, agent: { team, world }, settings }) => {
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
  const stops = (): Stop | undefined => spending().over(settings.steps * agents, settings.usd * agents);

  return {
    afterTurn: () => spending().addTurn(bench.session.lastTurn_usd),
    stops,
    *admit() {
      while (stops() !== undefined) {
        renew(bench);
        yield* waste(bench, POLL_S);
      }
      return true;
    },
  };
};
