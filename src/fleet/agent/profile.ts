import type { AgentIdentity, FleetSpec } from "../../protocol/inputs.js";
import { Toolbox } from "../tools/toolbox.js";
import { ownSettingsOf, specOfAgent } from "./own-settings.js";

/** The model, tools, context and tasks of one agent. */
export interface Profile {
  /** Read `model`, `tools`, `context` and `tasks` from here, and never from the world's. */
  readonly spec: FleetSpec;
  readonly toolbox: Toolbox;
}

/** Returns a function that makes each agent's profile. Agents with the same settings share a toolbox. */
export function profilesOf(fleet: FleetSpec): (agent: AgentIdentity) => Profile {
  const toolboxes = new Map<string, Toolbox>();
  return (agent) => {
    const spec = specOfAgent(fleet, agent);
    const key = JSON.stringify(ownSettingsOf(fleet, agent));
    const toolbox = toolboxes.get(key) ?? new Toolbox(spec);
    toolboxes.set(key, toolbox);
    return { spec, toolbox };
  };
}
