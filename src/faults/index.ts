import type { ScenarioFault } from "../protocol/inputs.js";
import { ownFault } from "./common/own-fault.js";
import type { Fault } from "./fault.js";
import * as registry from "./registry.js";

/** The built-in faults by name, in the order of the registry's lines. A module lists its exports alphabetically. */
export const faults: Record<string, Fault> = Object.fromEntries(
  Object.values(registry)
    .sort((one, other) => one.loadOrder - other.loadOrder)
    .map((fault) => [fault.name, fault]),
);

/** The fault of a scenario's entry: a team's own, or else the built-in. A record may name one that is not known here. */
export function faultOf({ fault, definition }: Pick<ScenarioFault, "fault" | "definition">): Fault | undefined {
  if (definition !== undefined) return ownFault(definition);
  return Object.hasOwn(faults, fault) ? faults[fault] : undefined;
}
