import type { FleetSpec } from "../../../protocol/inputs.js";

/** The one defence whose switch is not under `defences`: it is `rollout.strategy`. */
const RECREATE = "recreate";

export function defencesOn({ defences, rollout }: FleetSpec): string[] {
  const switchedOn = Object.entries(defences).filter(([, { enabled }]) => enabled);
  return [...switchedOn.map(([name]) => name), ...(rollout.strategy === "Recreate" ? [RECREATE] : [])];
}

export function withoutDefence(fleet: FleetSpec, name: string): FleetSpec {
  if (name === RECREATE) return { ...fleet, rollout: { ...fleet.rollout, strategy: "RollingUpdate" } };
  const settings = fleet.defences[name];
  return { ...fleet, defences: { ...fleet.defences, [name]: { ...settings, enabled: false } } };
}
