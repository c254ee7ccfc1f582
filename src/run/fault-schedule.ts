import type { Random } from "../sim/random.js";
import { type Fault, type FaultTarget, isFleetWide } from "../faults/fault.js";
import { possibleTargets } from "../faults/common/targets.js";
import { faultOf } from "../faults/index.js";
import type { Agent } from "../fleet/agent/agent.js";
import type { Fleet } from "../fleet/fleet.js";
import type { ScenarioFault, ScenarioSpec } from "../protocol/inputs.js";
import { MonitoringFault } from "./monitoring-fault.js";
import { IncidentLifecycle } from "./incident-lifecycle.js";

type AnyTarget = FaultTarget<Record<string, unknown>>;

/** The owner and purpose of the stream that an entry's time and agent are drawn from. */
export const entryStreamKey = (position: number): [string, string] => ["scenario", `fault ${position}`];

/** That stream's first draw: the entry's `at`, or its `after.plus`. */
export const drawDelay = ({ after, at }: ScenarioFault, random: Random): number =>
  random.between(after?.plus ?? at ?? { min: 0, max: 0 });

/** Draws the agents and the time of each of a scenario's faults, and schedules its injections. */
export class FaultSchedule {
  /** Grows when a fault is added or spreads to another agent. */
  readonly injections: IncidentLifecycle[] = [];
  private readonly byEntry: (IncidentLifecycle | MonitoringFault)[][] = [];

  constructor(
    private readonly scenario: ScenarioSpec,
    private readonly fleet: Fleet,
  ) {
    for (const entry of scenario.faults) this.scheduleEntry(entry, false);
  }

  /** Adds a fault that is due now. A scenario with the `added` entry of its `planned` event gives the same draws. */
  add(entry: ScenarioFault): void {
    const { t } = this.fleet.world;
    this.scheduleEntry({ ...entry, at: { min: t, max: t }, after: undefined }, true);
  }

  /** Adds an entry with a time of its own, which must not have passed. */
  append(entry: ScenarioFault): void {
    this.scheduleEntry(entry, false);
  }

  withdraw(position: number): void {
    for (const injection of this.byEntry[position] ?? []) injection.withdraw();
  }

  private scheduleEntry(entry: ScenarioFault, added: boolean): void {
    const { fleet, byEntry } = this;
    const { world } = fleet;
    const fault = faultOf(entry);
    if (fault === undefined) throw new Error(`There is no fault ${entry.fault}.`);
    const names = possibleTargets(fault, entry.with, world.spec);
    const position = byEntry.length;
    const random = world.random(...entryStreamKey(position));
    const delay_s = drawDelay(entry, random) - (entry.after === undefined ? world.scheduler.now : 0);
    const predecessors = entry.after === undefined ? [] : (byEntry[entry.after.entry] ?? []);
    const choices = {
      all: names,
      random: [random.pick(names)],
      same: predecessors.map(({ target }) => target.agent.name),
    };

    const scheduled = (Array.isArray(entry.agent) ? entry.agent : choices[entry.agent]).map((name) => {
      const agent = fleet.agents.get(name);
      if (agent === undefined) throw new Error(`Cannot plant ${entry.fault} on ${name}.`);
      if (!fault.masks) return this.plan(fault, agent, entry, position, added, this.scenario.duration);
      const target = this.targetOf(fault, agent, entry, position, () => undefined);
      return new MonitoringFault(fault, entry, { entry: position, ...(added && { added: entry }) }, target);
    });
    byEntry.push(scheduled);

    for (const injection of scheduled) {
      let set = false;
      const setDue = (): void => {
        if (!set) world.scheduler.after(added ? 0 : delay_s, () => injection.activate());
        set = true;
      };
      if (entry.after === undefined) setDue();
      // `same` follows the onset on its own agent, and any other choice follows the first onset.
      const followed = predecessors.filter(
        ({ target }) => entry.agent !== "same" || target.agent === injection.target.agent,
      );
      for (const predecessor of followed) predecessor.onsetListeners.push(setDue);
    }
  }

  private plan(
    fault: Fault,
    agent: Agent,
    entry: ScenarioFault,
    position: number,
    added: boolean,
    until: number,
  ): IncidentLifecycle {
    const target = this.targetOf(fault, agent, entry, position, (other, inject) => {
      const spread = this.plan({ ...fault, canInject: () => true, inject }, other, entry, position, false, Infinity);
      spread.related = injection.related;
      spread.related.push(spread);
      spread.activate();
    });
    const injection: IncidentLifecycle = new IncidentLifecycle(this.injections.length, fault, entry, target, until);
    this.injections.push(injection);
    injection.plan(position, added);
    return injection;
  }

  private targetOf(
    fault: Fault,
    agent: Agent,
    entry: ScenarioFault,
    position: number,
    spreadTo: AnyTarget["spreadTo"],
  ): AnyTarget {
    const { fleet } = this;
    const { world } = fleet;
    const owner = isFleetWide(fault, entry.with) ? "scenario" : agent.name;
    const variation = (trait: string): Random => world.random(owner, `${trait} of fault ${position}`);
    return {
      agent,
      fleet,
      options: entry.with,
      random: world.random(agent.name, `fault ${position}`),
      variation,
      spreadTo,
    };
  }
}
