// Whether a fault can strike the agents of a fleet, whose tools may differ.
import { toolsOfAnyAgent } from "../../fleet/agent/own-settings.js";
import { profilesOf } from "../../fleet/agent/profile.js";
import type { Toolbox } from "../../fleet/tools/toolbox.js";
import type { FleetSpec, ScenarioFault } from "../../protocol/inputs.js";
import { quote } from "../../text/format.js";
import type { Fault } from "../fault.js";

type Options = Record<string, unknown>;

/** A scenario may check a thousand faults against a thousand agents. */
const cache = new WeakMap<FleetSpec, ReturnType<typeof describe>>();

function describe(fleet: FleetSpec): { toolboxes: Map<string, Toolbox>; tools: FleetSpec["tools"] } {
  const profileOf = profilesOf(fleet);
  const toolboxes = new Map(fleet.agents.map((agent) => [agent.name, profileOf(agent).toolbox]));
  return { toolboxes, tools: toolsOfAnyAgent(fleet) };
}

function toolsOf(fleet: FleetSpec): ReturnType<typeof describe> {
  const described = cache.get(fleet) ?? describe(fleet);
  cache.set(fleet, described);
  return described;
}

export function optionProblems(
  fault: Fault,
  options: Options,
  fleet: FleetSpec,
): { option: string; message: string }[] {
  return fault.problems?.(options, { ...fleet, tools: toolsOf(fleet).tools }) ?? [];
}

/** The agents that have the tools which the fault needs. If none has, all are returned, and the fault never strikes. */
export function possibleTargets(fault: Fault, options: Options, fleet: FleetSpec): string[] {
  const names = fleet.agents.map(({ name }) => name);
  if (fault.missingTool === undefined) return names;
  const able = [...toolsOf(fleet).toolboxes].filter(([, tools]) => fault.missingTool?.(options, tools) === undefined);
  return able.length > 0 ? able.map(([name]) => name) : names;
}

/** Why the fault cannot strike an agent that the entry names, or any agent at all. */
export function targetProblem(
  fault: Fault,
  { agent, with: options }: Pick<ScenarioFault, "agent" | "with">,
  fleet: FleetSpec,
): string | undefined {
  if (fault.missingTool === undefined) return undefined;
  const { toolboxes } = toolsOf(fleet);
  const missing = new Map([...toolboxes].map(([name, tools]) => [name, fault.missingTool?.(options, tools)]));
  const able = [...missing.keys()].filter((name) => missing.get(name) === undefined);
  const unable = Array.isArray(agent) ? agent.find((name) => missing.get(name) !== undefined) : undefined;
  if (able.length === 0) {
    // Where all agents are alike, the fault's own `problems` have the say.
    const differ = new Set(toolboxes.values()).size > 1;
    return differ ? `${fault.name} needs ${[...missing.values()][0]}, which no agent has; give it to one` : undefined;
  }
  if (unable === undefined) return undefined;
  const others = `${able.slice(0, 5).join(", ")}${able.length > 5 ? ", ..." : ""}`;
  const need = `${fault.name} needs ${missing.get(unable)}, which the agent ${quote(unable)} lacks`;
  return `${need}; write random, or name one that has it: ${others}`;
}
