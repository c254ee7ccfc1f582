import { faults } from "../faults/index.js";
import type { Fleet } from "../fleet/fleet.js";
import type { ScenarioSpec } from "../protocol/inputs.js";
import { Planting } from "./planting.js";

/** Draws each fault's agents and time, and sets it to fall due. */
export function plantFaults(scenario: ScenarioSpec, fleet: Fleet): Planting[] {
  const { world } = fleet;
  const names = [...fleet.agents.keys()];
  const byEntry: Planting[][] = [];
  let incidents = 0;

  for (const [position, entry] of scenario.faults.entries()) {
    const chance = world.chance("scenario", `fault ${position}`);
    const delay_s = chance.between(entry.after?.plus ?? entry.at ?? { min: 0, max: 0 });
    const leaders = entry.after === undefined ? [] : (byEntry[entry.after.entry] ?? []);
    const choices = { all: names, random: [chance.pick(names)], same: leaders.map(({ site }) => site.agent.name) };

    const plantings = (Array.isArray(entry.agent) ? entry.agent : choices[entry.agent]).map((name) => {
      const agent = fleet.agents.get(name);
      const fault = faults[entry.fault];
      if (agent === undefined || fault === undefined) throw new Error(`Cannot plant ${entry.fault} on ${name}.`);
      const site = { agent, fleet, options: entry.with, chance: world.chance(name, `fault ${position}`) };
      return new Planting(incidents++, fault, entry, site, scenario.duration);
    });
    byEntry.push(plantings);

    for (const planting of plantings) {
      let set = false;
      const setDue = (): void => {
        if (!set) world.scheduler.after(delay_s, () => planting.fallDue());
        set = true;
      };
      planting.plan(position);
      if (entry.after === undefined) setDue();
      // `same` follows the onset on its own agent, and any other choice follows the first onset.
      const followed = leaders.filter(({ site }) => entry.agent !== "same" || site.agent === planting.site.agent);
      for (const leader of followed) leader.followers.push(setDue);
    }
  }
  return byEntry.flat();
}
