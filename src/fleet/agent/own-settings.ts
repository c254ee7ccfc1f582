// A role's and an agent's own `model`, `tools`, `context` and `tasks`, merged over the fleet's.
import { type AgentIdentity, type FleetSpec, OWN_SECTIONS, type OwnSettings } from "../../protocol/inputs.js";

/** The key under `agent_settings` that holds for this agent: `backend` for `backend-2`, if that has a count. */
export function settingsKeyOf({ agent_settings }: FleetSpec, name: string): string | undefined {
  if (agent_settings === undefined) return undefined;
  if (Object.hasOwn(agent_settings, name) && agent_settings[name]?.count === undefined) return name;
  const [, key = "", number] = /^(.+)-([1-9]\d*)$/.exec(name) ?? [];
  return Number(number) <= (agent_settings[key]?.count ?? 0) ? key : undefined;
}

/** What is merged over the fleet's settings for this agent: its role's, and then its own. */
export function ownSettingsOf(fleet: FleetSpec, { name, role }: AgentIdentity): OwnSettings[] {
  const key = settingsKeyOf(fleet, name);
  return [fleet.roles[role], key === undefined ? undefined : fleet.agent_settings?.[key]].flatMap((holder) => {
    const sections = OWN_SECTIONS.filter((section) => holder?.[section] !== undefined);
    return sections.length > 0 ? [Object.fromEntries(sections.map((section) => [section, holder?.[section]]))] : [];
  });
}

/** The fleet as one agent knows it. The four sections are copies, and all others are shared with `fleet`. */
export function specOfAgent(fleet: FleetSpec, agent: AgentIdentity): FleetSpec {
  const layers = ownSettingsOf(fleet, agent);
  const sections = OWN_SECTIONS.map((section) => [
    section,
    layers.reduce((below, layer) => merged(below, layer[section]), copyOf(fleet[section])),
  ]);
  return { ...fleet, ...(Object.fromEntries(sections) as Partial<FleetSpec>) };
}

/** Every tool that some agent has. Of two with one name, the later agent's counts. */
export function toolsOfAnyAgent(fleet: FleetSpec): FleetSpec["tools"] {
  const distinct = new Map(fleet.agents.map((agent) => [`${agent.role} ${settingsKeyOf(fleet, agent.name)}`, agent]));
  return Object.fromEntries([...distinct.values()].flatMap((agent) => Object.entries(specOfAgent(fleet, agent).tools)));
}

const isMap = (value: unknown): value is object => typeof value === "object" && value !== null && !Array.isArray(value);

/** As `merged` with nothing above, and several times as quick. Every run does this for every agent. */
function copyOf(value: unknown): unknown {
  if (!isMap(value)) return value;
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) {
    if (copy[key] === null) Reflect.deleteProperty(copy, key);
    else if (isMap(copy[key])) copy[key] = copyOf(copy[key]);
  }
  return copy;
}

/** Maps merge by key into a copy, null removes, and anything else replaces. */
function merged(below: unknown, above: unknown): unknown {
  const top = above ?? below;
  if (!isMap(top)) return top;
  const entries = new Map(isMap(below) && above !== undefined ? Object.entries(below) : []);
  for (const [key, value] of Object.entries(top)) {
    if (value === null) entries.delete(key);
    else entries.set(key, merged(entries.get(key), value));
  }
  return Object.fromEntries(entries);
}
