import type { Random } from "../../sim/random.js";
import type { FleetSpec } from "../../protocol/inputs.js";

/** How many tasks' worth of history decides the backlog that a run starts with. */
const HISTORY_TASKS = 12;
const IDLE_FACTOR = { min: 0.6, max: 1.4 };

export interface Arrival {
  number: number;
  at: number;
  length_s: number;
  /** How much of the task was done before the simulation began. */
  worked_s: number;
}

/**
 * One agent's tasks in order of arrival, from those that are unfinished at `start` on. They do not depend
 * on how the agent fares, so every watchdog meets the same work.
 */
export function* arrivals({ tasks }: FleetSpec, random: Random, start: number): Generator<Arrival, never> {
  const meanLength_s = (tasks.length.min + tasks.length.max) / 2;
  const cycle_s = meanLength_s / tasks.load;
  // Only some tasks have idle time before them, so those gaps must make up all the idle time.
  const idle_s = (cycle_s - meanLength_s) / (1 - tasks.backlog);
  let at = start - cycle_s * (HISTORY_TASKS + random.next());
  let freeAt = at;
  for (let number = 1; ; number++) {
    const length_s = random.between(tasks.length);
    const begins = Math.max(at, freeAt);
    freeAt = begins + length_s;
    if (freeAt > start) yield { number, at, length_s, worked_s: Math.max(0, start - begins) };
    at = random.happens(tasks.backlog)
      ? random.between({ min: at, max: freeAt })
      : freeAt + idle_s * random.between(IDLE_FACTOR);
  }
}
