import type { AgentRuntime } from "../agent/runtime.js";
import type { DefenceHooks } from "./hooks.js";
import type { DefenceDefinition } from "./definition.js";
import * as registry from "./registry.js";

/** The defences in the order of the registry's lines. A module lists its exports alphabetically. */
export const defences: readonly DefenceDefinition[] = Object.values(registry).sort(
  (one, other) => one.loadOrder - other.loadOrder,
);

const inHookOrder = defences.toSorted((one, other) => hookPosition(one) - hookPosition(other));

function hookPosition(definition: DefenceDefinition): number {
  const { name, runsBefore } = definition;
  if (runsBefore === undefined) return defences.indexOf(definition);
  const position = defences.findIndex((other) => other.name === runsBefore);
  if (position < 0) throw new Error(`${name} runs before ${runsBefore}, which is no defence.`);
  return position - 0.5;
}

/** The hooks of every defence that is on, for one process. A defence that the fleet's spec lacks is off. */
export function createDefenceHooks(runtime: AgentRuntime): DefenceHooks[] {
  const { agent, session } = runtime;
  return inHookOrder.flatMap(({ name, start }) => {
    const settings = agent.world.spec.defences[name];
    if (!settings?.enabled || start === undefined) return [];
    return start({ runtime, agent, settings, random: agent.world.random(agent.name, `${name} ${session.id}`) });
  });
}
