// Reads a role's and an agent's own `model`, `tools`, `context` and `tasks`. Each is merged over what it inherits and
// checked as the fleet's own is, and then only the keys that it gives are kept.
import { z } from "zod";
import { type FleetSpec, OWN_SECTIONS, type OwnSettings } from "../../protocol/inputs.js";
import { canonical, normalizeName } from "../../text/names.js";
import { parseNumber } from "../../text/value-codecs.js";
import { kebab } from "../common-fields.js";
import { isMap } from "../diff.js";
import { check, type Draft, unwrap } from "../files/check-schema.js";
import { merge } from "../files/extends.js";
import { Problems } from "../files/problems.js";
import { find, isNull, keyOf, type Mapping, type Tree, withEntry, without } from "../files/tree.js";
import { agentName } from "./agents.js";
import { ownSectionsSchema } from "./schema.js";

type Sections = Draft<z.output<typeof ownSectionsSchema>>;
/** Reports values that contradict each other. */
type CheckValues = (values: Sections, root: Mapping, problems: Problems) => void;

interface Inherited {
  tree: Mapping;
  /** Absent if they have a problem, which must not be reported again for everyone who inherits them. */
  values?: Sections;
}

export interface OwnSettingsByName {
  /** By the role's name in kebab case. */
  roles: Map<string, OwnSettings>;
  agents: NonNullable<FleetSpec["agent_settings"]>;
}

/** The fleet without these sections under its roles and agents. They lack keys, so its schema would refuse them. */
export function withoutOwnSettings(root: Mapping): Mapping {
  return ["roles", "agents"].reduce((fleet, key) => {
    const holders = find(fleet, key);
    if (holders?.kind !== "map") return fleet;
    return withEntry(
      fleet,
      mapEntries(holders, (one) => (one.kind === "map" ? without(one, ...OWN_SECTIONS) : one)),
    );
  }, root);
}

export function readOwnSettings(root: Mapping, checkValues: CheckValues, problems: Problems): OwnSettingsByName {
  const result: OwnSettingsByName = { roles: new Map(), agents: {} };
  const [roles, agents] = [holdersUnder(root, "roles"), holdersUnder(root, "agents")];
  if (roles.length + agents.length === 0) return result;

  const checked = (tree: Mapping, found: Problems): Inherited => {
    const before = found.count;
    const values = check(ownSectionsSchema, tree, found) ?? {};
    checkValues(values, tree, found);
    return { tree: asDefaults(tree) as Mapping, values: found.count === before ? values : undefined };
  };
  const read = (holder: Mapping, below: Inherited): Inherited & { own?: OwnSettings } => {
    const written = withoutUndone(ownSectionsSchema, sectionsOf(holder)) as Mapping;
    if (below.values === undefined) {
      check(ownSectionsSchema, written, problems, { partial: true });
      return below;
    }
    const merged = checked({ ...(merge(below.tree, written, problems) as Mapping), path: holder.path }, problems);
    const own = merged.values ? (givenValues(written, merged.values, below.values) as OwnSettings) : {};
    return { ...merged, own: Object.keys(own).length > 0 ? own : undefined };
  };

  const fleet = checked(sectionsOf(root), new Problems());
  const byRole = new Map<string, Inherited>();
  for (const role of roles) {
    const { own, ...merged } = read(role, fleet);
    byRole.set(normalizeName(kebab(keyOf(role))), merged);
    if (own) result.roles.set(kebab(keyOf(role)), own);
  }
  for (const agent of agents) {
    const role = textOf(find(agent, "role") ?? agent.shorthand) ?? keyOf(agent);
    const { own } = read(agent, byRole.get(normalizeName(role)) ?? fleet);
    const count = parseNumber(textOf(find(agent, "count")) ?? "") ?? 1;
    if (own) result.agents[agentName(keyOf(agent))] = { ...(count > 1 && { count }), ...own };
  }
  return result;
}

const textOf = (tree: Tree | undefined): string | undefined => (tree?.kind === "scalar" ? tree.text.trim() : undefined);

function holdersUnder(root: Mapping, key: string): Mapping[] {
  const all = find(root, key);
  const maps = all?.kind === "map" ? [...all.entries.values()].filter((entry) => entry.kind === "map") : [];
  return maps.filter((map) => sectionsOf(map).entries.size > 0);
}

/** A section whose lines are all commented out changes nothing. */
function sectionsOf(holder: Mapping): Mapping {
  const isGiven = (entry: Tree): boolean =>
    canonical(keyOf(entry), OWN_SECTIONS) !== undefined && !(isNull(entry) && entry.text === "");
  const sections = mapEntries(holder, (entry) => (isGiven(entry) ? entry : undefined));
  return { ...sections, shorthand: undefined, replaces: false };
}

function mapEntries(map: Mapping, change: (entry: Tree) => Tree | undefined): Mapping {
  const entries = [...map.entries].flatMap(([id, entry]) => {
    const changed = change(entry);
    return changed === undefined ? [] : [[id, changed] as const];
  });
  return { ...map, entries: new Map(entries) };
}

/** Inherited values rank as built-in ones do, so that a conflict is reported at the role's or agent's own key. */
function asDefaults(tree: Tree): Tree {
  const place = { ...tree.place, origin: { ...tree.place.origin, kind: "built-in" as const } };
  return { ...(tree.kind === "map" ? mapEntries(tree, asDefaults) : tree), place };
}

/** Null over an own value that a lower file gave, where a value is needed, goes back to the inherited one. */
function withoutUndone(wrapped: z.core.$ZodType, tree: Tree): Tree {
  const schema = unwrap(wrapped);
  if (tree.kind !== "map") return tree;
  if (schema instanceof z.ZodRecord) return mapEntries(tree, (entry) => withoutUndone(schema.valueType, entry));
  if (!(schema instanceof z.ZodObject)) return tree;
  return mapEntries(tree, (entry) => {
    const key = canonical(keyOf(entry), Object.keys(schema.shape));
    if (key === undefined) return entry;
    const field = schema.shape[key] as z.core.$ZodType;
    const isUndone = isNull(entry) && entry.removes === true && !z.safeParse(field, undefined).success;
    return isUndone ? undefined : withoutUndone(field, entry);
  });
}

/** The checked values of the keys that were written, in their inherited spelling, and null for those that they remove. */
function givenValues(written: Tree, merged: unknown, inherited: unknown): unknown {
  if (written.kind !== "map" || !isMap(merged) || !isMap(inherited)) {
    // A single value may stand for a map, and then replaces all of it.
    const removed = isMap(merged) && isMap(inherited) && Object.keys(inherited).map((key) => [key, null]);
    return removed ? { ...Object.fromEntries(removed), ...merged } : (merged ?? null);
  }
  const [now, before] = [new Map(Object.entries(merged)), new Map(Object.entries(inherited))];
  const given = [...new Set([...before.keys(), ...now.keys()])].flatMap((key) => {
    const entry = written.entries.get(normalizeName(key));
    const value = entry && givenValues(entry, now.get(key), before.get(key));
    return value === undefined || (isMap(value) && Object.keys(value).length === 0) ? [] : [[key, value] as const];
  });
  return Object.fromEntries(given);
}
