import type { Cause } from "../fault.js";

/** Keeps a part broken until this cause is lifted or a remedy empties the set. Other causes may hold it too. */
export function hold(causes: Set<symbol>): Pick<Cause, "present" | "lift"> {
  const own = Symbol();
  causes.add(own);
  return { present: () => causes.has(own), lift: () => causes.delete(own) };
}
