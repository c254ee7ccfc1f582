// Switches a run to other inputs, or to fresh draws, at given moments.
import { isDeepStrictEqual } from "node:util";
import { Draws } from "../sim/random.js";
import type { ConsumerSettings } from "../sim/broker-and-cluster-interfaces.js";
import { specOfAgent } from "../fleet/agent/own-settings.js";
import type { Fleet } from "../fleet/fleet.js";
import type { World } from "../fleet/world.js";
import type { FleetSpec, ScenarioSpec } from "../protocol/inputs.js";
import type { Fork } from "../protocol/record.js";
import type { DetectorHost } from "../watchdog/detectors/host.js";
import { engineConfigFor } from "./engine.js";
import type { FaultSchedule } from "./fault-schedule.js";

const RETRY_S = 10;

export interface ForkPoint extends Fork {
  /** Runs the detectors of the watchdog in `before`. Its creator closes it. */
  host: DetectorHost;
  /** Called with the scenario that holds from now on. */
  onSwitch?(scenario: ScenarioSpec): void;
}

/** Holds the run's own copies of the inputs and changes them in place, since every part of the fleet refers to them. */
export class ForkSwitcher {
  readonly scenario: ScenarioSpec;
  readonly fleet: FleetSpec;
  readonly draws: Draws | undefined;

  constructor(
    private readonly forks: ForkPoint[],
    private readonly last: Fork["before"],
  ) {
    const first = forks[0]?.before ?? last;
    this.scenario = deepCopy(first.scenario);
    this.fleet = deepCopy(first.fleet);
    this.draws = forks.some(({ draws }) => draws !== undefined) ? new Draws() : undefined;
  }

  describe(): Fork[] {
    return this.forks.map(({ from_s, draws, before: { scenario, fleet, watchdog } }) => ({
      from_s,
      ...(draws !== undefined && { draws }),
      before: { scenario, fleet, watchdog },
    }));
  }

  /** Call this before the faults are scheduled, so that a switch comes before a fault that is due at the same moment. */
  schedule(fleet: Fleet, schedule: () => FaultSchedule): void {
    this.forks.forEach((fork, position) => {
      const next = this.forks[position + 1]?.before ?? this.last;
      fleet.world.scheduler.at(fork.from_s, () => {
        if (fork.draws !== undefined) this.draws?.reseed(`${position}:${fork.draws}`);
        this.switchFleet(deepCopy(next.fleet), fleet);
        this.switchFaults(deepCopy(next.scenario), schedule());
        fork.onSwitch?.(this.scenario);
      });
    });
  }

  private switchFleet(next: FleetSpec, fleet: Fleet): void {
    const was = deepCopy(this.fleet);
    assignDeep(this.fleet, next);
    for (const agent of next.agents)
      assignDeep(fleet.agents.get(agent.name)?.spec ?? {}, specOfAgent(this.fleet, agent));
    if (!isDeepStrictEqual(was.defences, next.defences)) fleet.reconfigure();

    const { world } = fleet;
    const [before, after] = [engineConfigFor(was), engineConfigFor(next)];
    // What a remedy or a fault has set stays, unless the fork changes that very setting.
    const settings = Object.entries(after.broker.consumer).filter(
      ([key, value]) => !isDeepStrictEqual(value, Reflect.get(before.broker.consumer, key)),
    );
    for (const agent of fleet.agents.keys()) {
      if (settings.length > 0) updateConsumer(world, agent, Object.fromEntries(settings));
      if (before.cluster.strategy !== after.cluster.strategy) world.cluster.setStrategy(agent, after.cluster.strategy);
    }
  }

  private switchFaults({ faults }: ScenarioSpec, schedule: FaultSchedule): void {
    faults.forEach((next, position) => {
      const entry = this.scenario.faults[position];
      if (entry === undefined) {
        this.scenario.faults.push(next);
        schedule.append(next);
      } else {
        if (next.removed && !entry.removed) schedule.withdraw(position);
        assignDeep(entry, next);
      }
    });
  }
}

/** Retries, since the broker may be down. */
function updateConsumer(world: World, agent: string, change: Partial<ConsumerSettings>): void {
  world.broker.inboxes.update(agent, change, (refusal) => {
    if (refusal !== undefined) world.scheduler.after(RETRY_S, () => updateConsumer(world, agent, change));
  });
}

/** Unlike `structuredClone`, it shares nothing between two keys that had the same default. */
const deepCopy = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

const isMap = (value: unknown): value is object => typeof value === "object" && value !== null && !Array.isArray(value);

/** Makes `target` equal to `source`, keeping every map that both have. */
function assignDeep(target: object, source: object): void {
  for (const key of new Set([...Object.keys(target), ...Object.keys(source)])) {
    const [old, value]: unknown[] = [Reflect.get(target, key), Reflect.get(source, key)];
    if (isMap(old) && isMap(value)) assignDeep(old, value);
    else if (value === undefined) Reflect.deleteProperty(target, key);
    else if (JSON.stringify(old) !== JSON.stringify(value)) Reflect.set(target, key, value);
  }
}
