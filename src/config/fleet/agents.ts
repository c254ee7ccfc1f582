// Expands a fleet file's `agents` into a list of agents.
import type { AgentIdentity } from "../../protocol/inputs.js";
import { canonical, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { reportMissingBrackets } from "../files/check-schema.js";
import { kebab } from "../common-fields.js";
import { LIMITS } from "../../protocol/limits.js";
import type { Problems } from "../files/problems.js";
import { mostLikelyCause, closest, emptyMap, keyId, type Mapping, type Tree } from "../files/tree.js";

/** What a scenario's `agent` may say in place of a name. */
export const AGENT_KEYWORDS = ["random", "all", "same"] as const;
// A DNS label has 63 characters, and the longest name made from an agent's adds `-workspace`.
const MAX_NAME_LENGTH = 53;

/** The name as used in subjects, streams and Kubernetes objects: `Café Ops` is `cafe-ops`. */
export function agentName(written: string): string {
  return kebab(written.normalize("NFKD").replace(/\p{M}/gu, ""));
}

/** Converts a list of names to the equivalent map. */
export function agentsAsMap(agents: Tree, problems: Problems): Tree {
  if (agents.kind === "map") return agents;
  if (agents.kind === "scalar" && reportMissingBrackets(agents, problems)) return emptyMap(agents);
  const map: Mapping = { ...emptyMap(agents), replaces: true };
  for (const item of agents.kind === "list" ? agents.items : [agents]) {
    if (item.kind !== "scalar" || item.value === null) {
      problems.add(item, "must be an agent's name; to give a role or a count, write agents as a map by name");
      continue;
    }
    const id = keyId(map.path, item.text);
    if (map.entries.has(id)) problems.add(item, `the agent ${quote(item.text)} is doubled; keep one, or give a count`);
    map.entries.set(id, emptyMap({ path: [...map.path, item.text], place: item.place }));
  }
  return map;
}

export function listAgents(
  written: Record<string, { role?: string; count?: number } | undefined>,
  roles: string[],
  root: Mapping,
  problems: Problems,
): AgentIdentity[] {
  const total = Object.values(written).reduce((sum, agent) => sum + (agent?.count ?? 1), 0);
  if (total === 0 || total > LIMITS.agents) {
    problems.add(closest(root, "agents"), `a fleet has from 1 to ${LIMITS.agents} agents, and this one has ${total}`);
    return [];
  }
  const agents = new Map<string, AgentIdentity>();
  for (const [key, agent] of Object.entries(written)) {
    const at = closest(root, "agents", key);
    const wanted = agent?.role ?? key;
    const role = canonical(wanted, roles);
    if (role === undefined && agent !== undefined) {
      const cause = agent.role === undefined ? "its role is its name unless it has a role key, and " : "";
      const place = mostLikelyCause(closest(at, "role"), closest(root, "roles"));
      problems.add(place, `${cause}there is no role ${quote(wanted)} under roles; ${suggest(wanted, roles)}`);
    }
    const count = agent?.count ?? 1;
    const names = Array.from({ length: count }, (_, index) => agentName(key) + (count > 1 ? `-${index + 1}` : ""));
    const problem = problemWithNames(names, agents);
    if (problem) problems.add(at, problem);
    for (const name of names) agents.set(name, { name, role: role ?? wanted });
  }
  return [...agents.values()];
}

function problemWithNames(names: string[], taken: ReadonlyMap<string, unknown>): string | undefined {
  const longest = names.at(-1) ?? "";
  if (!/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(longest)) {
    return "an agent's name goes into subjects and Kubernetes objects; use letters and digits, with - between words";
  }
  if (longest.length > MAX_NAME_LENGTH)
    return `an agent's name may have at most ${MAX_NAME_LENGTH} characters; shorten it`;
  if (canonical(longest, AGENT_KEYWORDS))
    return `${quote(longest)} has a meaning of its own in scenarios; rename the agent`;
  const duplicate = names.find((name) => taken.has(name));
  return duplicate && `another agent is already called ${quote(duplicate)}; rename one of them`;
}
