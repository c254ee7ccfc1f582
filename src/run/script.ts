import { faults } from "../faults/index.js";
import type { Fleet } from "../fleet/fleet.js";
import type { ScenarioFault, ScenarioSpec } from "../protocol/inputs.js";
import { Planting } from "./planting.js";

/** Draws each fault's agents and time, and sets it to fall due. */
export class Script {
  /** It grows when a fault is added. */
  readonly plantings: Planting[] = [];
  private readonly byEntry: Planting[][] = [];

  constructor(
    private readonly scenario: ScenarioSpec,
    private readonly fleet: Fleet,
  ) {
    for (const entry of scenario.faults) this.plant(entry, false);
  }

  /** Adds a fault that falls due now. A scenario that ends with the entry in its `planned` event draws the same. */
  add(entry: ScenarioFault): void {
    const { t } = this.fleet.world;
    this.plant({ ...entry, at: { min: t, max: t }, after: undefined }, true);
  }

  private plant(entry: ScenarioFault, added: boolean): void {
    const { fleet, byEntry } = this;
    const { world } = fleet;
    const names = [...fleet.agents.keys()];
    const position = byEntry.length;
    const chance = world.chance("scenario", `fault ${position}`);
    const delay_s = chance.between(entry.after?.plus ?? entry.at ?? { min: 0, max: 0 });
    const leaders = entry.after === undefined ? [] : (byEntry[entry.after.entry] ?? []);
    const choices = { all: names, random: [chance.pick(names)], same: leaders.map(({ site }) => site.agent.name) };

    const plantings = (Array.isArray(entry.agent) ? entry.agent : choices[entry.agent]).map((name, index) => {
      const agent = fleet.agents.get(name);
      const fault = faults[entry.fault];
      if (agent === undefined || fault === undefined) throw new Error(`Cannot plant ${entry.fault} on ${name}.`);
      const site = { agent, fleet, options: entry.with, chance: world.chance(name, `fault ${position}`) };
      return new Planting(this.plantings.length + index, fault, entry, site, this.scenario.duration);
    });
    byEntry.push(plantings);
    this.plantings.push(...plantings);

    for (const planting of plantings) {
      let set = false;
      const setDue = (): void => {
        if (!set) world.scheduler.after(added ? 0 : delay_s, () => planting.fallDue());
        set = true;
      };
      planting.plan(position, added);
      if (entry.after === undefined) setDue();
      // `same` follows the onset on its own agent, and any other choice follows the first onset.
      const followed = leaders.filter(({ site }) => entry.agent !== "same" || site.agent === planting.site.agent);
      for (const leader of followed) leader.followers.push(setDue);
    }
  }
}
