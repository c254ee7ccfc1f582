import type { Fault } from "./fault.js";
import * as registry from "./registry.js";

/** The built-in faults by name, in the order of the registry's lines. A module lists its exports alphabetically. */
export const faults: Record<string, Fault> = Object.fromEntries(
  Object.values(registry)
    .sort((one, other) => one.loadOrder - other.loadOrder)
    .map((fault) => [fault.name, fault]),
);
