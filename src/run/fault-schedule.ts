import type { Chance } from "../sim/random.js";
import type { Fault, Site } from "../faults/fault.js";
import { faults } from "../faults/index.js";
import type { Agent } from "../fleet/agent/agent.js";
import type { Fleet } from "../fleet/fleet.js";
import type { ScenarioFault, ScenarioSpec } from "../protocol/inputs.js";
import { Masking } from "./interference.js";
import { Planting } from "./injection.js";

type AnySite = Site<Record<string, unknown>>;

/** The owner and purpose of the stream that an entry's time and agent are drawn from. */
export const entryStream = (position: number): [string, string] => ["scenario", `fault ${position}`];

/** That stream's first draw: the entry's `at`, or its `after.plus`. */
export const drawDelay = ({ after, at }: ScenarioFault, chance: Chance): number =>
  chance.between(after?.plus ?? at ?? { min: 0, max: 0 });

/** Draws each fault's agents and time, and sets it to fall due. */
export class Script {
  /** It grows when a fault is added or spreads. */
  readonly plantings: Planting[] = [];
  private readonly byEntry: (Planting | Masking)[][] = [];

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

  /** Adds an entry with a time of its own, which must not have passed. */
  append(entry: ScenarioFault): void {
    this.plant(entry, false);
  }

  withdraw(position: number): void {
    for (const planting of this.byEntry[position] ?? []) planting.withdraw();
  }

  private plant(entry: ScenarioFault, added: boolean): void {
    const { fleet, byEntry } = this;
    const { world } = fleet;
    const names = [...fleet.agents.keys()];
    const position = byEntry.length;
    const chance = world.chance(...entryStream(position));
    const delay_s = drawDelay(entry, chance) - (entry.after === undefined ? world.scheduler.now : 0);
    const leaders = entry.after === undefined ? [] : (byEntry[entry.after.entry] ?? []);
    const choices = { all: names, random: [chance.pick(names)], same: leaders.map(({ site }) => site.agent.name) };

    const planted = (Array.isArray(entry.agent) ? entry.agent : choices[entry.agent]).map((name) => {
      const agent = fleet.agents.get(name);
      const fault = faults[entry.fault];
      if (agent === undefined || fault === undefined) throw new Error(`Cannot plant ${entry.fault} on ${name}.`);
      if (!fault.masks) return this.plan(fault, agent, entry, position, added, this.scenario.duration);
      const site = this.siteOf(agent, entry, position, () => undefined);
      return new Masking(fault, entry, { entry: position, ...(added && { added: entry }) }, site);
    });
    byEntry.push(planted);

    for (const planting of planted) {
      let set = false;
      const setDue = (): void => {
        if (!set) world.scheduler.after(added ? 0 : delay_s, () => planting.fallDue());
        set = true;
      };
      if (entry.after === undefined) setDue();
      // `same` follows the onset on its own agent, and any other choice follows the first onset.
      const followed = leaders.filter(({ site }) => entry.agent !== "same" || site.agent === planting.site.agent);
      for (const leader of followed) leader.followers.push(setDue);
    }
  }

  private plan(
    fault: Fault,
    agent: Agent,
    entry: ScenarioFault,
    position: number,
    added: boolean,
    until: number,
  ): Planting {
    const site = this.siteOf(agent, entry, position, (other, inject) => {
      const offshoot = this.plan(
        { ...fault, opportunity: () => true, inject },
        other,
        entry,
        position,
        false,
        Infinity,
      );
      offshoot.kin = planting.kin;
      offshoot.kin.push(offshoot);
      offshoot.fallDue();
    });
    const planting: Planting = new Planting(this.plantings.length, fault, entry, site, until);
    this.plantings.push(planting);
    planting.plan(position, added);
    return planting;
  }

  private siteOf(agent: Agent, entry: ScenarioFault, position: number, spreadTo: AnySite["spreadTo"]): AnySite {
    const { fleet } = this;
    return { agent, fleet, options: entry.with, chance: fleet.world.chance(agent.name, `fault ${position}`), spreadTo };
  }
}
