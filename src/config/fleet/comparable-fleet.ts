import { type FleetSpec, OWN_SECTIONS, type OwnSettings } from "../../protocol/inputs.js";
import { isMap } from "../diff.js";

/**
 * A fleet for `changesBetween`. Each of a role's or an agent's own values stands under its whole path, as `--set` takes
 * it, so that a difference is shown key by key.
 */
export function comparableFleet(fleet: FleetSpec): object {
  const { roles, agent_settings = {}, ...rest } = fleet;
  const isShared = ([key]: [string, unknown]): boolean => !OWN_SECTIONS.some((section) => section === key);
  const work = Object.entries(roles).map(
    ([name, role]) => [name, Object.fromEntries(Object.entries(role).filter(isShared))] as const,
  );
  const own = [...valuesOf("roles", roles), ...valuesOf("agents", agent_settings)];
  return { ...rest, roles: Object.fromEntries(work), ...Object.fromEntries(own) };
}

function valuesOf(key: string, holders: Record<string, OwnSettings>): [string, unknown][] {
  return Object.entries(holders).flatMap(([name, own]) =>
    OWN_SECTIONS.flatMap((section) => leaves(`${key}.${name}.${section}`, own[section] ?? {})),
  );
}

function leaves(path: string, value: unknown): [string, unknown][] {
  // In a change, null stands for a value that one side lacks.
  if (value === null) return [[`${path}.removed`, true]];
  if (!isMap(value) || "min" in value) return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) => leaves(`${path}.${key}`, inner));
}
