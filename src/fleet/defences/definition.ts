import type { z } from "zod";
import type { Random } from "../../sim/random.js";
import type { AgentParts } from "../agent/persistent-parts.js";
import type { AgentRuntime } from "../agent/runtime.js";
import type { DefenceHooks } from "./hooks.js";

/** Every setting has a default, so that `true` is enough to turn a defence on. */
type SettingSchemas = Record<string, z.ZodDefault | z.ZodPrefault>;
type Settings<Schemas> = { [Key in keyof Schemas]: z.output<Schemas[Key]> };

/** What a defence is given when a process starts. */
interface Setup<Schemas> {
  runtime: AgentRuntime;
  agent: AgentParts;
  settings: Settings<Schemas>;
  /** A random stream of its own, so that turning it on shifts no other draw. */
  random: Random;
}

export interface DefenceDefinition<Schemas extends SettingSchemas = SettingSchemas> {
  /** Its key under a fleet's `defences`. */
  name: string;
  /** What it does, for the docs and the JSON schema. */
  summary: string;
  /** What it costs, as the end of a sentence that starts with "Cost:". */
  cost: string;
  /** The defaults are assumptions, except for those that the imitated fleet's operator has published. */
  settings: Schemas;
  /** The name of a defence whose hooks must be called after this one's, though it is earlier in the registry. */
  runsBefore?: string;
  /** Finds settings that contradict each other. One that failed its own schema is absent. */
  problem?(settings: Partial<Settings<Schemas>>): { settings: [string, ...string[]]; message: string } | undefined;
  /** Makes its hooks for one process. */
  start?(setup: Setup<Schemas>): DefenceHooks;
}

let loaded = 0;

/**
 * Type-checks a defence against its own settings, and then erases their type so that all defences fit one list.
 * Only the registry imports a defence's file, so `loadOrder` follows the registry's lines.
 */
export function defineDefence<Schemas extends SettingSchemas>(
  definition: DefenceDefinition<Schemas>,
): DefenceDefinition & { loadOrder: number } {
  return { ...(definition as unknown as DefenceDefinition), loadOrder: loaded++ };
}
