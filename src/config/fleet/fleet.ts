import type { z } from "zod";
import type { FleetSpec } from "../../protocol/inputs.js";
import { canonical, normalizeName, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { agentsAsMap, listAgents } from "./agents.js";
import { check, type Draft } from "../files/check-schema.js";
import { kebab } from "../common-fields.js";
import { readBuiltIn } from "../files/open.js";
import { checkDefences } from "./defences-schema.js";
import { type OwnSettingsByName, readOwnSettings, withoutOwnSettings } from "./own-settings.js";
import { fleetSchema } from "./schema.js";
import { openAs } from "../file-kinds.js";
import { loadExtendsChain, mergeLayer, type Layer } from "../files/extends.js";
import { applyOverrides } from "../files/overrides.js";
import type { Problems } from "../files/problems.js";
import {
  mostLikelyCause,
  closest,
  find,
  isNull,
  withEntry,
  type Mapping,
  type SourceLocation,
  type Tree,
} from "../files/tree.js";
import { readFleetTripwires, expandFleetTripwires } from "../tripwires/read-tripwires.js";

type FleetFile = z.output<typeof fleetSchema>;

/** `spec` is absent when the fleet has a problem. A scenario can still be checked against its agents' names. */
export interface LoadedFleet {
  spec?: FleetSpec;
  agentNames?: string[];
}

/** `from` is the place that names the fleet, unless the command line does. */
export function loadFleet(
  reference: string,
  overrides: Tree[],
  problems: Problems,
  from?: SourceLocation,
): LoadedFleet {
  const top = openAs("fleet", reference, problems, from);
  return top ? buildFleet(top, top.file.name, overrides, problems) : {};
}

export function buildFleet(top: Layer, name: string, overrides: Tree[], problems: Problems): LoadedFleet {
  const before = problems.count;
  const { layers, complete } = loadExtendsChain("fleet", top, problems);
  const merged = mergeFleet(layers, problems);
  const values = overrides.map((value) =>
    !isNull(value) && canonical(value.path.join("."), ["agents"]) ? agentsAsMap(value, problems) : value,
  );
  const root = applyOverrides(merged, values, problems);
  const draft = check(fleetSchema, withoutOwnSettings(root), problems, { partial: !complete }) ?? {};
  if (!complete) return {};
  const roles = Object.keys(draft.roles ?? {}).map(kebab);
  const agents = draft.agents && draft.roles ? listAgents(draft.agents, roles, root, problems) : [];
  const own = checkOwnSettings(root, problems);
  const tools = [draft, ...own.roles.values(), ...Object.values(own.agents)].flatMap(({ tools = {} }) =>
    Object.keys(tools),
  );
  const restricted = restrictedTools(draft, roles, tools, root, problems);
  checkValues(draft, root, problems);
  checkCommands(draft, restricted, root, problems);
  checkDefences(draft.defences, root, problems);
  const rules = readFleetTripwires(root, problems);
  const agentNames = agents.length > 0 ? agents.map((agent) => agent.name) : undefined;
  if (problems.count > before) return { agentNames };
  const { name: given, ...written } = draft as FleetFile;
  const byRole = Object.fromEntries(
    Object.entries(written.roles).map(([role, work]) => [kebab(role), { ...work, ...own.roles.get(kebab(role)) }]),
  );
  const defences = { ...written.defences, tripwires: { ...written.defences.tripwires, rules } };
  const spec: FleetSpec = { name: given ?? name, ...written, agents, roles: byRole, restricted, defences };
  return { agentNames, spec: Object.keys(own.agents).length > 0 ? { ...spec, agent_settings: own.agents } : spec };
}

export function checkOwnSettings(root: Mapping, problems: Problems): OwnSettingsByName {
  return readOwnSettings(root, checkValues, problems);
}

/** The checks that hold for a fleet, and again for each role and agent with settings of its own. */
function checkValues(draft: Draft<FleetFile>, root: Mapping, problems: Problems): void {
  checkTools(draft, root, problems);
  checkErrorShares(draft, root, problems);
  checkNumbers(draft, root, problems);
  checkSpreads(draft, [], root, problems);
}

function checkErrorShares({ tools = {} }: Draft<FleetFile>, root: Mapping, problems: Problems): void {
  for (const [name, tool] of Object.entries(tools)) {
    const shares = Object.entries(tool?.errors ?? {});
    const percent = Math.round(100 * shares.reduce((sum, [, share = 0]) => sum + share, 0));
    if (percent <= 100) continue;
    const at = mostLikelyCause(...(shares.map(([kind]) => closest(root, "tools", name, "errors", kind)) as [Tree]));
    const kinds = shares.map(([kind]) => kind).join(", ");
    problems.add(
      at,
      `the shares of ${kinds} add up to ${percent}% of the tool's failures; lower some, or remove them with null`,
    );
  }
}

/** Every fleet is merged over `standard`, so that a release can add keys without breaking stored files. */
function mergeFleet(layers: Layer[], problems: Problems): Mapping {
  const bottom = readBuiltIn("fleet", "standard");
  return layers.reduce((below, layer, index) => {
    const map = expandFleetTripwires(layer.map, problems);
    const written = find(map, "agents");
    if (!written) return mergeLayer(below, map, problems);
    const agents = agentsAsMap(written, problems);
    // The first file's agents replace those of `standard`. Later files merge with them.
    const own = index === 0 && agents.kind === "map" ? { ...agents, replaces: true } : agents;
    return mergeLayer(below, withEntry(map, own), problems);
  }, bottom);
}

function restrictedTools(
  { restricted = {} }: Draft<FleetFile>,
  roles: string[],
  tools: string[],
  root: Mapping,
  problems: Problems,
): FleetSpec["restricted"] {
  const all = find(root, "roles");
  // A role that a file removed is dropped from the inherited lists too.
  const removed = (role: string): boolean =>
    all?.kind === "map" && all.entries.has(normalizeName(role)) && !find(all, role);
  const allowed = Object.entries(restricted).map(([tool, written = []]) => {
    const known = written.flatMap((wanted, index) => {
      if (wanted === undefined || removed(wanted)) return [];
      const role = canonical(wanted, roles);
      if (role !== undefined) return [role];
      const message = `there is no role ${quote(wanted)} under roles; ${suggest(wanted, roles)}`;
      problems.add(closest(root, "restricted", tool, index), message);
      return [];
    });
    // `bash(npm)` restricts the tool that is spelt `Bash`.
    return [tool.replace(/^[^(]+/, (name) => canonical(name, tools) ?? name), known] as const;
  });
  return Object.fromEntries(allowed);
}

function checkTools({ tools }: Draft<FleetFile>, root: Mapping, problems: Problems): void {
  const all = Object.values(tools ?? {});
  if (!tools || all.some((tool) => tool?.kind === undefined || tool.weight === undefined)) return;
  const changed = Object.keys(tools).flatMap((name) =>
    ["kind", "weight"].map((key) => closest(root, "tools", name, key)),
  );
  const at = mostLikelyCause(closest(root, "tools"), ...changed);
  const who = root.path.length === 0 ? "a fleet" : "every agent";
  for (const kind of ["read", "shell"]) {
    if (!all.some((tool) => tool?.kind === kind)) problems.add(at, `${who} needs a tool of kind ${kind}; add one`);
  }
  if (all.length > 0 && all.every((tool) => tool?.weight === 0)) problems.add(at, "give some tool a weight above 0");
}

function checkCommands(
  { roles = {} }: Draft<FleetFile>,
  restricted: FleetSpec["restricted"],
  root: Mapping,
  problems: Problems,
): void {
  for (const [role, work] of Object.entries(roles)) {
    const forbidden = Object.keys(restricted).filter((tool) => !restricted[tool]?.includes(kebab(role)));
    const refused = (command = ""): boolean => forbidden.some((tool) => tool.endsWith(`(${command.split(" ")[0]})`));
    if (work?.commands?.length && work.commands.every(refused)) {
      const at = mostLikelyCause(closest(root, "roles", role, "commands"), closest(root, "restricted"));
      problems.add(
        at,
        `the role ${quote(role)} may run none of its commands; add one, or allow it one under restricted`,
      );
    }
  }
}

function checkNumbers({ context = {}, inbox = {} }: Draft<FleetFile>, root: Mapping, problems: Problems): void {
  const checkBelow = (low: string, value: number | undefined, high: "window" | "compact_at"): void => {
    const limit = context[high];
    if (value === undefined || limit === undefined || value < limit) return;
    const at = mostLikelyCause(closest(root, "context", low), closest(root, "context", high));
    problems.add(at, `${low} (${value}) must be under ${high} (${limit}); change one of them`);
  };
  checkBelow("compact_at", context.compact_at, "window");
  checkBelow("start", context.start, "compact_at");
  checkBelow("after_compaction", context.after_compaction?.max, "compact_at");
  const { backoff = [], max_deliver = Infinity } = inbox;
  if (backoff.length >= max_deliver) {
    const at = mostLikelyCause(closest(root, "inbox", "backoff"), closest(root, "inbox", "max_deliver"));
    problems.add(
      at,
      `backoff has ${backoff.length} times, and JetStream needs fewer than max_deliver (${max_deliver})`,
    );
  }
}

/** A median above the cut-off would quietly turn most draws into `max`. */
function checkSpreads(value: unknown, path: string[], root: Mapping, problems: Problems): void {
  if (typeof value !== "object" || value === null) return;
  const { median, max } = value as { median?: unknown; max?: unknown };
  if (typeof median === "number" && typeof max === "number" && median > max) {
    const at = mostLikelyCause(closest(root, ...path, "median"), closest(root, ...path, "max"));
    problems.add(at, `median (${median}) is above max (${max}), where draws are cut off; raise max or lower median`);
  }
  for (const [key, inner] of Object.entries(value)) checkSpreads(inner, [...path, key], root, problems);
}
