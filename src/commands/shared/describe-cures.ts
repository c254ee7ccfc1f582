import { modeOf } from "../../faults/fault.js";
import { faultOf } from "../../faults/index.js";
import type { ScenarioFault } from "../../protocol/inputs.js";

export function describeCures(entry: Pick<ScenarioFault, "fault" | "definition" | "with">): string {
  const fault = faultOf(entry);
  const { cures = [], uncertainCures = [] } = fault === undefined ? {} : modeOf(fault, entry.with);
  const certain = cures.map((actions) => actions.join(", then ")).join(" or ") || "ends by itself";
  return [certain, ...uncertainCures.map((action) => `sometimes ${action}`)].join("; ");
}
