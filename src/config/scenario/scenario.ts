import type { z } from "zod";
import { type Fault, isFleetWide, modeOf } from "../../faults/fault.js";
import { optionProblems, targetProblem } from "../../faults/common/targets.js";
import { toolsOfAnyAgent } from "../../fleet/agent/own-settings.js";
import { faultOf } from "../../faults/index.js";
import type { FleetSpec, ScenarioFault, ScenarioSpec, Seconds } from "../../protocol/inputs.js";
import { canonical, normalizeName, suggest } from "../../text/names.js";
import { formatDuration, quote } from "../../text/format.js";
import { AGENT_KEYWORDS, agentName } from "../fleet/agents.js";
import { checkAgainstFleet } from "../fault/definition.js";
import { resolveFaults, type ResolvedFault } from "../fault/fault-key.js";
import { check, type Draft } from "../files/check-schema.js";
import { faultNames, faultPositions } from "./fault-names.js";
import { kebab } from "../common-fields.js";
import { withoutHeader, type OpenFile } from "../files/open.js";
import { buildFleet, loadFleet, type LoadedFleet } from "../fleet/fleet.js";
import { LIMITS } from "../../protocol/limits.js";
import { applyOverrides } from "../files/overrides.js";
import type { Problems } from "../files/problems.js";
import { scenarioSchema, type faultEntrySchema } from "./schema.js";
import { readTrajectory } from "./trajectory.js";
import { mostLikelyCause, closest, emptyMap, find, type Mapping, type Tree } from "../files/tree.js";

type FaultDraft = Omit<Draft<z.output<typeof faultEntrySchema>>, "fault"> & ResolvedFault;

interface ScenarioOptions {
  /** Replaces the scenario's own fleet. */
  fleet?: LoadedFleet;
  overrides: { scenario: Tree[]; fleet: Tree[] };
}

/** What an entry of `faults` is checked against. */
interface ScenarioContext {
  root: Mapping;
  entries: FaultDraft[];
  duration?: Seconds;
  fleet: LoadedFleet;
  problems: Problems;
}

/** The result is complete only if no problem was added. */
export function buildScenario(
  { file, map }: OpenFile,
  { overrides, fleet: named }: ScenarioOptions,
  problems: Problems,
): { scenario: ScenarioSpec; fleet?: FleetSpec } {
  const root = applyOverrides(map, overrides.scenario, problems);
  const draft = check(scenarioSchema, root, problems) ?? {};
  const { name = file.name, description, briefing, hints, seed, duration, horizon, speed, expect } = draft;
  const fleet = named ?? ownFleet(find(root, "fleet"), name, overrides.fleet, problems);
  const resolved = draft.faults ? resolveFaults(find(root, "faults"), problems) : [];
  const entries = (draft.faults ?? []).map((entry, index) => ({ ...entry, fault: undefined, ...resolved[index] }));
  const context = { root, entries, duration, fleet, problems };
  const planned = entries.map((entry, index) => readFault(entry, index, context));
  checkTimes(planned, context);
  warnOfUncheckedTimes(planned, context);
  checkInjectionCount(planned, context);
  const { trajectory: written = [], ...limits } = expect ?? {};
  const { agentNames } = fleet;
  const tools = Object.keys(fleet.spec ? toolsOfAnyAgent(fleet.spec) : {});
  const trajectory = readTrajectory(written, closest(root, "expect", "trajectory"), {
    entries,
    agentNames,
    tools,
    problems,
  });
  const gameDayTexts = { ...(briefing && { briefing }), ...(hints && { hints }) };
  const scenario = {
    name,
    description,
    ...gameDayTexts,
    ...(seed !== undefined && { seed }),
    duration,
    horizon,
    speed,
    faults: planned,
    expect: { ...limits, ...(trajectory.length > 0 && { trajectory }) },
  } as ScenarioSpec;
  return { scenario, fleet: fleet.spec };
}

function ownFleet(written: Tree | undefined, scenario: string, overrides: Tree[], problems: Problems): LoadedFleet {
  if (!written) return loadFleet("standard", overrides, problems);
  if (written.kind === "scalar") return loadFleet(written.text.trim(), overrides, problems, written.place);
  if (written.kind === "map") {
    const map = withoutHeader(written, problems);
    return map ? buildFleet({ map }, `${scenario}-fleet`, overrides, problems) : {};
  }
  problems.add(written, "must be a fleet's name, a path, or a map of a fleet's keys");
  return {};
}

function readFault(entry: FaultDraft, index: number, context: ScenarioContext): Partial<ScenarioFault> {
  const { root, entries, problems } = context;
  const tree = closest(root, "faults", index);
  const { id, fault, definition, map, at, after, lasts, expect } = entry;
  if (
    id !== undefined &&
    entries.slice(0, index).some((other) => normalizeName(other.id ?? "") === normalizeName(id))
  ) {
    problems.add(closest(tree, "id"), `an earlier entry has the id ${quote(id)} too; rename one of them`);
  }
  if (at && after)
    problems.add(mostLikelyCause(closest(tree, "at"), closest(tree, "after")), "give at or after, not both");
  const followed = after?.fault === undefined ? undefined : findEarlierFault(after.fault, index, context);
  const start = find(tree, "after")
    ? followed !== undefined && after?.plus && { after: { entry: followed, plus: after.plus } }
    : { at: at ?? { min: 0, max: 0 } };
  const before = problems.count;
  const known = map && !definition ? undefined : faultOf({ fault: fault ?? "", definition });
  const isRefused = entry.with === undefined && find(tree, "with") !== undefined;
  const options = isRefused || map ? {} : readOptions(known, tree, context);
  if (map) checkOwnFault(entry, tree, context);
  const agent = readAgents(entry, tree, context) ?? (known && isFleetWide(known, options) ? "all" : "random");
  const { spec } = context.fleet;
  // The options are empty if `with` was refused before.
  const isSound = problems.count === before && (definition !== undefined || Object.keys(options).length > 0);
  const problem = known && spec && isSound ? targetProblem(known, { agent, with: options }, spec) : undefined;
  if (problem !== undefined) problems.add(closest(tree, "agent"), problem);
  return {
    ...(id !== undefined && { id: kebab(id) }),
    fault,
    ...(definition && { definition }),
    agent,
    ...start,
    ...(lasts !== undefined && { lasts }),
    with: options,
    expect,
  };
}

function findEarlierFault(
  wanted: string,
  index: number,
  { root, entries, problems }: ScenarioContext,
): number | undefined {
  const earlier = entries.slice(0, index);
  const named = faultPositions(wanted, earlier);
  if (named.length === 1) return named[0];
  let message = `no earlier entry has the id or fault ${quote(wanted)}; ${suggest(wanted, faultNames(earlier))}`;
  if (named.length > 1) message = `${named.length} earlier entries are ${quote(wanted)}; give one an id and name that`;
  else if (canonical(wanted, faultNames(entries.slice(index)))) {
    message = `${quote(wanted)} is not an earlier entry; put the fault that comes first above this one`;
  }
  problems.add(closest(root, "faults", index, "after", "fault"), message);
  return undefined;
}

function readAgents(
  { agent }: FaultDraft,
  tree: Tree,
  { fleet, problems }: ScenarioContext,
): ScenarioFault["agent"] | undefined {
  if (!agent) return undefined;
  const word = agent.length === 1 ? canonical(agent[0] ?? "", AGENT_KEYWORDS) : undefined;
  if (word === "same" && !find(tree, "after")) {
    problems.add(closest(tree, "agent"), "same is the agent of the fault in after; add after, or name an agent");
  }
  if (word) return word;
  const known = fleet.agentNames;
  const names = new Set<string>();
  agent.forEach((written, position) => {
    if (written === undefined || !known) return;
    const name = canonical(agentName(written), known);
    const report = (message: string): void => problems.add(closest(tree, "agent", position), message);
    if (name !== undefined && names.has(name)) report(`${quote(written)} is listed twice; keep one`);
    else if (name !== undefined) names.add(name);
    else if (canonical(written, AGENT_KEYWORDS)) report(`${quote(written)} stands alone, not in a list of names`);
    else report(`the fleet has no agent ${quote(written)}; ${suggest(written, [...known, ...AGENT_KEYWORDS])}`);
  });
  return [...names];
}

function readOptions(
  fault: Fault | undefined,
  tree: Tree,
  { fleet, problems }: ScenarioContext,
): Record<string, unknown> {
  if (!fault) return {};
  const written = find(tree, "with") ?? emptyMap({ ...tree, path: [...tree.path, "with"] });
  const before = problems.count;
  const options = check(fault.options, written, problems) ?? {};
  if (problems.count > before || !fleet.spec) return options;
  for (const option of modeOf(fault, options).ignores ?? []) {
    if (options[option] === undefined) continue;
    const message = `has no effect in mode ${String(options.mode)}; remove it, or choose another mode`;
    problems.warn(closest(written, option), message);
  }
  for (const { option, message } of optionProblems(fault, options, fleet.spec)) {
    problems.add(closest(written, option), message);
  }
  return options;
}

function checkOwnFault(entry: FaultDraft, tree: Tree, { fleet, problems }: ScenarioContext): void {
  const { definition, map } = entry;
  if (Object.keys(entry.with ?? {}).length > 0) {
    problems.addAtKey(closest(tree, "with"), "with is for a built-in's options; change your own fault's keys instead");
  }
  if (definition && map && fleet.spec) checkAgainstFleet(definition, map, fleet.spec, problems);
}

function checkInjectionCount(planned: Partial<ScenarioFault>[], { root, fleet, problems }: ScenarioContext): void {
  const counts: number[] = [];
  for (const { agent = "random", after } of planned) {
    const byWord = { all: fleet.agentNames?.length, random: 1, same: after && counts[after.entry] };
    counts.push(Array.isArray(agent) ? agent.length : (byWord[agent] ?? 1));
  }
  const injections = counts.reduce((sum, count) => sum + count, 0);
  if (injections <= LIMITS.strikes) return;
  const message = `these strike agents ${injections} times in all, and the limit is ${LIMITS.strikes}`;
  problems.add(closest(root, "faults"), `${message}; take fewer faults, or fewer agents for each`);
}

/** These limits are for incidents. A fault that only hides telemetry has none. */
function warnOfUncheckedTimes(planned: Partial<ScenarioFault>[], { root, problems }: ScenarioContext): void {
  const hasIncident = planned.map(
    ({ fault = "", definition }) => definition !== undefined || !faultOf({ fault })?.masks,
  );
  const warn = (owner: Tree, cause: string): void => {
    for (const key of ["detect_within", "recover_within"]) {
      const limit = find(owner, "expect", key);
      if (limit) problems.warn(limit, `checks nothing, since ${cause}`);
    }
  };
  if (planned.length === 0) warn(root, "the scenario has no fault; add one under faults, or remove this");
  else if (!hasIncident.includes(true)) warn(root, "no fault here has an incident of its own; add one that has");
  planned.forEach(({ fault }, index) => {
    if (!hasIncident[index]) warn(closest(root, "faults", index), `${fault} has no incident of its own; remove this`);
  });
}

function checkTimes(planned: Partial<ScenarioFault>[], { root, duration, problems }: ScenarioContext): void {
  if (duration === undefined) return;
  const earliest: Seconds[] = [];
  planned.forEach(({ at, after }, index) => {
    const from = after ? (earliest[after.entry] ?? 0) : 0;
    const { min, max } = after?.plus ?? at ?? { min: 0, max: 0 };
    const late = from + min >= duration || from + max > duration;
    // One late fault is reported once, and not again for each that follows it.
    earliest.push(late ? 0 : from + min);
    if (!late) return;
    const time = closest(root, "faults", index, ...(after ? ["after", "plus"] : ["at"]));
    const comes = `${min === max ? "comes at" : "may come as late as"} ${formatDuration(from + max)}`;
    const message = `the fault ${comes}, and the run ends at ${formatDuration(duration)}`;
    const fix = `make faults.${index}.${after ? "after.plus" : "at"} earlier, or duration longer`;
    problems.add(mostLikelyCause(time, find(root, "duration") ?? time), `${message}; ${fix}`);
  });
}
