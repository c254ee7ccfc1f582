// Fits each agent of a step log by itself, starting from the fleet that was fitted to all of them.
import { AGENT_KEYWORDS, agentName } from "../../config/fleet/agents.js";
import { buildFleet } from "../../config/fleet/fleet.js";
import { Problems } from "../../config/files/problems.js";
import { type Mapping, without } from "../../config/files/tree.js";
import { parseTree } from "../../config/files/yaml.js";
import { type FleetSpec, type Inputs, OWN_SECTIONS } from "../../protocol/inputs.js";
import { LIMITS } from "../../protocol/limits.js";
import type { HistoryItem } from "../../telemetry/sources/history-entry.js";
import { mcpServerOf } from "../../telemetry/tool-calls/mcp-tool-names.js";
import { canonical, normalizeName } from "../../text/names.js";
import { fitFleet, type FitOptions } from "./fit/fit.js";
import { StepSample } from "./fit/sample.js";
import { createSetting, type Setting, type SettingValue } from "./fit/setting.js";
import { formatFleetFile } from "./fleet-file.js";

/** With fewer turns, an agent's own estimates are noisier than the differences between agents. */
export const MIN_TURNS = 300;
/** Each fit runs simulations, so only the busiest agents get one, and on a small fleet. */
export const MAX_FITS = 10;
const SIMULATED_AGENTS = 3;
const MAX_AGENT_HOURS = 100;
/** Leaves room for a number that tells two agents apart. */
const MAX_NAME_LENGTH = 48;
const DEFAULT_ROLE = "backend";

/** One agent of the log, as `calibrate` prints it with --json. */
export interface AgentFit {
  /** Its name in the log. */
  agent: string;
  /** Its name in the fleet file. Null if no agent was fitted, so that the file lists none. */
  name: string | null;
  turns: number;
  status: "fitted" | "too_little_data" | "over_limit";
  fitted: { path: string; value: SettingValue; samples: number }[];
}

export interface AgentFits {
  agents: AgentFit[];
  /** What the fleet file has under `agents`. */
  settings: Setting[];
}

export interface AgentFitOptions extends Pick<FitOptions, "contextWindow" | "signal"> {
  onAgent?: (name: string) => void;
}

/** A sample for each agent's name, up to as many as a fleet may have. */
export class AgentSamples {
  readonly byName = new Map<string, StepSample>();

  constructor(private readonly known: FleetSpec["tools"]) {}

  add(items: readonly HistoryItem[]): void {
    for (const item of items) {
      const { name, subagent } = "ended" in item ? item.ended : item.agent;
      if (subagent) continue;
      if (!this.byName.has(name) && this.byName.size < LIMITS.agents) this.byName.set(name, new StepSample(this.known));
      this.byName.get(name)?.add([item]);
    }
  }
}

/** `shared` was fitted to all agents together. With one name only, as in transcripts, there is nothing to add to it. */
export async function fitAgents(
  samples: AgentSamples,
  healthy: Inputs,
  shared: readonly Setting[],
  { contextWindow, signal, onAgent }: AgentFitOptions,
): Promise<AgentFits> {
  const all = [...samples.byName].filter(([, { turns }]) => turns > 0).sort(([, a], [, b]) => b.turns - a.turns);
  const fits: AgentFits = { agents: [], settings: [] };
  if (all.length < 2) return fits;
  const fleet = all.some(([, { turns }]) => turns >= MIN_TURNS) ? fleetWith(shared) : undefined;
  const called = new Set(all.flatMap(([, { tools }]) => [...tools.keys()].map(normalizeName)));
  const taken = new Set(AGENT_KEYWORDS.map(normalizeName));
  for (const [position, [agent, sample]] of all.entries()) {
    const { turns } = sample;
    const status = turns < MIN_TURNS ? "too_little_data" : position < MAX_FITS ? "fitted" : "over_limit";
    if (fleet === undefined) {
      fits.agents.push({ agent, name: null, turns, status, fitted: [] });
      continue;
    }
    const name = freeName(agent, taken);
    if (status === "fitted") onAgent?.(name);
    const own = status === "fitted" ? await fitAgent(sample, healthy, fleet, called, { contextWindow, signal }) : [];
    const role = canonical(name.replace(/-\d+$/, ""), Object.keys(fleet.roles)) ?? DEFAULT_ROLE;
    const settings = [createSetting(["role"], "number", turns, 0, () => role), ...own];
    fits.settings.push(...settings.map((setting) => ({ ...setting, path: ["agents", name, ...setting.path] })));
    const fitted = own.flatMap(({ path, value, samples }) =>
      value === undefined ? [] : { path: path.join("."), value, samples },
    );
    fits.agents.push({ agent, name, turns, status, fitted });
  }
  return fits;
}

/** `called` holds the normalized names of the tools that any agent called. */
async function fitAgent(
  sample: StepSample,
  healthy: Inputs,
  shared: FleetSpec,
  called: Set<string>,
  options: FitOptions,
): Promise<Setting[]> {
  const { tools, agents, model } = shared;
  const seen = new Set([...sample.tools.keys()].map(normalizeName));
  // A fit keeps the weight of an MCP tool that it never saw, for the MCP faults. Here those are other agents' tools.
  const others = Object.keys(tools).filter(
    (name) => mcpServerOf(name) !== undefined && called.has(normalizeName(name)) && !seen.has(normalizeName(name)),
  );
  const ownTools = Object.fromEntries(
    Object.entries(tools)
      .filter(([name]) => !others.includes(name))
      // Two spellings of one tool under an agent would make the file invalid.
      .map(([name, tool]) => [canonical(name, [...sample.tools.keys()]) ?? name, tool]),
  );
  // In the fit of all agents together, their differences in speed count as differences between tasks.
  const pace_sigma = Math.min(model.pace_sigma, healthy.fleet.model.pace_sigma);
  const fleet = {
    ...shared,
    model: { ...model, pace_sigma },
    tools: ownTools,
    agents: agents.slice(0, SIMULATED_AGENTS),
  };
  const { settings } = await fitFleet(sample, { ...healthy, fleet }, { ...options, maxAgentHours: MAX_AGENT_HOURS });
  return [
    ...settings
      .filter(({ path }) => OWN_SECTIONS.some((section) => section === path[0]))
      .map((setting) =>
        setting.path.join(".") === "model.pace_sigma" ? { ...setting, fallback: pace_sigma } : setting,
      ),
    ...others.map((name) => createSetting(["tools", name, "weight"], "number", sample.calls, 0, () => 0)),
  ];
}

/** The fleet as the file will give it. */
function fleetWith(settings: readonly Setting[]): FleetSpec {
  const problems = new Problems();
  const origin = { kind: "flag", label: "the fitted fleet", folder: "" } as const;
  const map = problems.orThrow(parseTree(formatFleetFile(settings), origin, [], problems)) as Mapping;
  return problems.orThrow(buildFleet({ map: without(map, "version") }, "calibrated", [], problems).spec);
}

/** A name that a fleet file accepts, and that differs from all in `taken`, to which it is added. */
function freeName(agent: string, taken: Set<string>): string {
  const words = agentName(agent)
    .slice(0, MAX_NAME_LENGTH)
    .match(/[a-z0-9]+/g);
  const wanted = words?.join("-") ?? "agent";
  let name = wanted;
  for (let number = 2; taken.has(normalizeName(name)); number++) name = `${wanted}-${number}`;
  taken.add(normalizeName(name));
  return name;
}
