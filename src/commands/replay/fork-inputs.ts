// A fork's inputs: the recorded ones, with `--watchdog`, `--fleet` and `--set` applied.
import { resolve } from "node:path";
import { builtInFile, fileAt } from "../../config/files/open.js";
import { buildFleet, type LoadedFleet, loadFleet } from "../../config/fleet/fleet.js";
import { agentName } from "../../config/fleet/agents.js";
import { settingsKeyOf } from "../../fleet/agent/own-settings.js";
import { ownDiagnosesOf } from "../../config/fault/own-diagnoses.js";
import { openAs } from "../../config/file-kinds.js";
import { applyOverrides, parseOverrides } from "../../config/files/overrides.js";
import { Problems } from "../../config/files/problems.js";
import { buildScenario } from "../../config/scenario/scenario.js";
import { find, type Mapping, type Tree, withEntry, without } from "../../config/files/tree.js";
import { buildWatchdog } from "../../config/watchdog/watchdog.js";
import { parseTree } from "../../config/files/yaml.js";
import type { AgentIdentity, FleetSpec, Inputs, ScenarioFault, ScenarioSpec } from "../../protocol/inputs.js";
import { normalizeName } from "../../text/names.js";
import type { LocatedWatchdog } from "./locate-detectors.js";
import { type FileValues, encodeFleet, encodeScenario, encodeWatchdog } from "../../config/encode-inputs.js";

const LABEL = "the run's inputs";

export interface ForkOverrides {
  watchdog?: string;
  fleet?: string;
  set?: string[];
}

/**
 * A fault that is removed keeps its position, and one that is added comes after all others. `durations` are the
 * recorded watchdog's params that take one.
 */
export function forkInputs(
  recorded: Inputs,
  { watchdog, fleet: named, set = [] }: ForkOverrides,
  durations: string[] = [],
): Inputs {
  const problems = new Problems();
  const overrides = parseOverrides(set, problems);
  const fleet =
    named === undefined
      ? buildFleet(
          { map: toTree(encodeFleet(withCounts(recorded.fleet, overrides.fleet)), problems) },
          recorded.fleet.name,
          overrides.fleet,
          problems,
        )
      : loadFleet(named, overrides.fleet, problems);

  const scenario = overrideScenario(recorded.scenario, fleet, overrides.scenario, problems);
  const file = watchdog === undefined ? undefined : openAs("watchdog", watchdog, problems);
  const loadedWatchdog =
    watchdog === undefined
      ? overrideWatchdog(recorded, durations, overrides.watchdog, problems)
      : file && buildWatchdog(file, overrides.watchdog, problems, ownDiagnosesOf({ ...recorded, scenario }));
  return {
    ...problems.orThrow(loadedWatchdog),
    fleet: problems.orThrow(fleet.spec),
    scenario,
  };
}

/** A record lists `backend-1` and `backend-2`. Where `--set` names `backend`, as the file did, they are one entry again. */
function withCounts(fleet: FleetSpec, overrides: Tree[]): FleetSpec {
  const agent_settings = { ...fleet.agent_settings };
  for (const { path } of overrides) {
    if (normalizeName(path[0] ?? "") !== "agents") continue;
    const key = agentName(path[1] ?? "");
    const first = fleet.agents.findIndex(({ name }) => name === `${key}-1`);
    if (first < 0 || fleet.agents.some(({ name }) => name === key)) continue;
    const isMember = ({ name, role }: AgentIdentity, position: number): boolean =>
      name === `${key}-${position + 1}` &&
      role === fleet.agents[first]?.role &&
      settingsKeyOf(fleet, name) === undefined;
    const count = fleet.agents.slice(first).filter(isMember).length;
    if (count > 1) agent_settings[key] = { count };
  }
  return { ...fleet, agent_settings };
}

/** Each section replaces the built-in one. Merging would bring back what the run's files had removed. */
function toTree(value: FileValues, problems: Problems, folder = resolve(), path: string[] = []): Mapping {
  const map = parseTree(JSON.stringify(value), { kind: "flag", label: LABEL, folder }, path, problems);
  if (map?.kind !== "map") throw problems.toError();
  for (const section of map.entries.values()) if (path.length === 0 && section.kind === "map") section.replaces = true;
  return map;
}

function overrideWatchdog(
  recorded: LocatedWatchdog,
  durations: string[],
  overrides: Tree[],
  problems: Problems,
): LocatedWatchdog | undefined {
  const { watchdog, detectorFolders, detectorCommands } = recorded;
  if (overrides.length === 0) return { watchdog, detectorFolders, detectorCommands };
  const takesParams = Object.values(watchdog.detectors).some(({ params }) => Object.keys(params).length > 0);
  for (const { path, place } of takesParams ? overrides : []) {
    if (normalizeName(path[0] ?? "") !== "params") continue;
    problems.addAt(
      place,
      "a record does not say which params its detectors took; name the watchdog's file with --watchdog too",
    );
    return undefined;
  }
  const written = encodeWatchdog(watchdog, durations);
  let map = toTree(written, problems);
  for (const [name, detector] of Object.entries((written.detectors ?? {}) as Record<string, FileValues>)) {
    const command = detectorCommands?.[name];
    const placed = toTree({ ...detector, ...(command && { command }) }, problems, detectorFolders[name], [
      "detectors",
      name,
    ]);
    map = withEntry(map, withEntry(find(map, "detectors") as Mapping, placed));
  }
  const file = watchdog.kind === "detectors" ? fileAt(LABEL) : builtInFile("watchdog", watchdog.kind);
  return buildWatchdog({ file, map }, overrides, problems);
}

function overrideScenario(
  recorded: ScenarioSpec,
  fleet: LoadedFleet,
  overrides: Tree[],
  problems: Problems,
): ScenarioSpec {
  const changes = (key: string): Tree | undefined => overrides.find(({ path }) => normalizeName(path[0] ?? "") === key);
  const ownFleet = changes("fleet");
  if (ownFleet) problems.addAt(ownFleet.place, "give another fleet with --fleet");
  // Each entry gets an id, so that it can be found again after `--set` has moved it.
  const ids = recorded.faults.map(({ id }, position) => id ?? `recorded-fault-${position}`);
  const faults = recorded.faults.map((entry) => ({ ...entry, removed: undefined }));
  // Unchanged expectations are not checked again, since they may name a removed fault.
  const expect = changes("expect") ? recorded.expect : {};
  const written = toTree(encodeScenario({ ...recorded, faults, expect }, ids), problems);
  const { map, orphans } = detachOrphans(applyOverrides(written, overrides, problems));
  const options = { fleet, overrides: { scenario: [], fleet: [] } };
  const { scenario } = buildScenario({ file: fileAt(LABEL), map }, options, problems);

  const entries = recorded.faults.map((entry): ScenarioFault => ({ ...entry, removed: true }));
  let free = entries.length;
  const positions = scenario.faults.map(({ id = "" }) => (ids.includes(id) ? ids.indexOf(id) : free++));
  const positionOf = (index: number): number => positions[index] as number;
  scenario.faults.forEach((entry, index) => {
    const was = recorded.faults[positionOf(index)];
    if (was !== undefined && was.id === undefined) delete entry.id;
    if (entry.after) entry.after.entry = positionOf(entry.after.entry);
    if (orphans.has(index)) Object.assign(entry, { at: undefined, after: was?.after, agent: was?.agent });
    entries[positionOf(index)] = { ...entry, ...(was?.removed && { removed: true }) };
  });
  for (const { struck_by } of scenario.expect.trajectory ?? []) {
    if (struck_by) struck_by.entries = struck_by.entries.map(positionOf);
  }
  return { ...scenario, faults: entries, expect: changes("expect") ? scenario.expect : recorded.expect };
}

/** A recorded fault may be `after` one that the fork removes. A file could not say that, so its `after` and `agent` are
 * left out of the check. `orphans` holds the indexes of those faults. */
function detachOrphans(map: Mapping): { map: Mapping; orphans: Set<number> } {
  const orphans = new Set<number>();
  const list = find(map, "faults");
  if (list?.kind !== "list") return { map, orphans };
  const textOf = (tree: Tree | undefined): string | undefined => (tree?.kind === "scalar" ? tree.text : undefined);
  const ids = list.items.map((item) => textOf(find(item, "id")));
  const items = list.items.map((item, index) => {
    const predecessor = find(item, "after", "fault");
    const parts = [predecessor, find(item, "after", "plus"), find(item, "agent")];
    const asRecorded = parts.every((part) => part?.place.origin.label === LABEL) && !find(item, "at");
    if (item.kind !== "map" || !asRecorded || ids.includes(textOf(predecessor))) return item;
    orphans.add(index);
    return without(item, "after", "agent");
  });
  return { map: withEntry(map, { ...list, items }), orphans };
}
