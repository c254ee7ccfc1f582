// Builds a scenario file that reproduces a recorded run.
import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import { loadFleet } from "../../config/fleet/fleet.js";
import { Problems } from "../../config/files/problems.js";
import { Random } from "../../sim/random.js";
import type { FleetSpec, ScenarioFault } from "../../protocol/inputs.js";
import { drawDelay, entryStreamKey } from "../../run/fault-schedule.js";
import { isMap } from "../../config/diff.js";
import type { Recording } from "./recording.js";
import { type FileValues, encodeFleet, encodeScenario } from "../../config/encode-inputs.js";

/** With `pinTimes`, each time is the one that was drawn, to the millisecond. Without, the seed draws it again. */
export function regressionScenario(recording: Recording, pinTimes: boolean): string {
  const { scenario, fleet, seed } = recording.header;
  const entries = scenario.faults.map((entry, position) => pinFault(entry, position, recording, pinTimes));
  const followed = new Set(entries.map(({ after }) => after?.entry));
  const ids = entries.map(
    ({ id, fault }, position) => id ?? (followed.has(position) ? `${fault}-${position}` : undefined),
  );
  const { description, faults, expect, ...rest } = encodeScenario({ ...scenario, seed, faults: entries }, ids);
  const file = {
    version: 1,
    description: `Seed ${seed} of ${scenario.name}, pinned. ${String(description)}`.trim().slice(0, 10_000),
    ...rest,
    name: undefined,
    fleet: fleetAsDifferences(fleet),
    faults: (faults as FileValues[]).map(withoutEmptyMaps),
    expect,
  };
  return stringify(withoutEmptyMaps(file), { aliasDuplicateObjects: false, lineWidth: 0 });
}

function pinFault(entry: ScenarioFault, position: number, recording: Recording, pinTimes: boolean): ScenarioFault {
  const { header, tracker } = recording;
  // The first event names the drawn agent. Later ones may name agents that the fault spread to.
  const drawn = [...tracker.incidents, ...tracker.interferences].find((effect) => effect.entry === position);
  const agent = entry.agent === "random" && drawn ? [drawn.agent] : entry.agent;
  if (!pinTimes) return { ...entry, agent };
  const delay_s =
    Math.floor(drawDelay(entry, new Random(header.seed, ...entryStreamKey(position))) * 1000 + 1e-6) / 1000;
  const time = { min: delay_s, max: delay_s };
  return { ...entry, agent, ...(entry.after ? { after: { ...entry.after, plus: time } } : { at: time }) };
}

function withoutEmptyMaps(map: FileValues): FileValues {
  return Object.fromEntries(Object.entries(map).filter(([, value]) => !isMap(value) || Object.keys(value).length > 0));
}

/** Every fleet is merged over `standard`, so only the differences need saving. */
function fleetAsDifferences(fleet: FleetSpec): FileValues {
  const problems = new Problems();
  const standard = encodeFleet(problems.orThrow(loadFleet("standard", [], problems).spec));
  const own = encodeFleet(fleet);
  // A fleet's own agents replace the standard ones, and their order counts.
  const agents = JSON.stringify(own.agents) === JSON.stringify(standard.agents) ? undefined : own.agents;
  const differing = differences({ ...standard, agents: 0, description: 0 }, { ...own, agents: 0, description: 0 });
  return { ...differing, ...(agents !== undefined && { agents }) };
}

/** The values that turn `base` into `target` when merged over it. */
function differences(base: FileValues, target: FileValues): FileValues {
  const keys = new Set([...Object.keys(base), ...Object.keys(target)]);
  const differing = [...keys].flatMap((key) => {
    const [was, is] = [base[key], target[key]];
    if (isDeepStrictEqual(was, is)) return [];
    return [[key, isMap(was) && isMap(is) ? differences(was, is) : (is ?? null)]];
  });
  return Object.fromEntries(differing) as FileValues;
}
